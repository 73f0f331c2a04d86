// A draft as a cast file and a corrections file. Their formats are in docs/cast-files.md and corrections.md.
const LOCATING_TOKENS = 12;
const LONGEST_MARKED_TOKENS = 200; // A quote is found by any of its words, and a spreadsheet's cell has a limit.

// As `letters_of` in book/corrections.py, by which a passage is found.
const lettersOf = (text) => text.normalize("NFKD").toUpperCase().toLowerCase().replace(/[^\p{L}\p{N}]/gu, "").replaceAll("f", "s").replaceAll("ς", "σ");
let bookLetters, bookWords;

function isUnique(text) {
  bookLetters ??= lettersOf(book.words.join(""));
  const letters = lettersOf(text);
  return bookLetters.indexOf(letters) === bookLetters.lastIndexOf(letters);
}

function isInBook(name) {
  bookWords ??= wordsOf(book.words.join("")).join("") + " ";
  return bookWords.includes(wordsOf(name).join("") + " ");
}

// The words round a row, as many as make it the only such place in the book.
function located({ start, end }) {
  const last = Math.min(end, start + LONGEST_MARKED_TOKENS);
  let reach = LOCATING_TOKENS;
  while (reach < book.words.length && !isUnique(words(start - reach, last + reach))) reach *= 2;
  const plain = (from, to) => words(from, to).replaceAll("[", "(").replaceAll("]", ")");
  const inside = plain(start, last);
  return `…${plain(start - reach, start)}[[${inside.trimEnd()}]]${inside.endsWith(" ") ? " " : ""}${plain(last, last + reach).trimEnd()}…`;
}

// Runs of consecutive numbers, as [first, last].
function rangesOf(chapters) {
  const ranges = [];
  for (const chapter of chapters.toSorted((a, b) => a - b)) {
    if (ranges.at(-1)?.[1] === chapter - 1) ranges.at(-1)[1] = chapter;
    else ranges.push([chapter, chapter]);
  }
  return ranges;
}

// With "to", since a spreadsheet takes 1-3 for a date.
const chaptersCell = (chapters) => rangesOf(chapters ?? []).map((range) => union(range).join(" to ")).join("; ");

function castRows(draft) {
  const corrections = [...editing.corrections_in_force, ...draft.corrections.values()];
  const corrected = new Set(corrections.filter(({ who }) => who !== null).map(({ who }) => draft.person(who)));
  // Later edits can leave someone with no name in the book and no part in it. Their row would be refused.
  const hasPart = (person) => draft.aliasesOf(person).length || person.narrates === "yes" || draft.toldBy(person).length
    || corrected.has(person) || (!person.isListed && isInBook(person.name));
  return draft.everyone.filter((person) => person.rows.length && hasPart(person)).flatMap((person) => {
    const rows = new Map();
    const add = (chapters, narrator, aliases) => {
      const cell = chaptersCell(chapters);
      const row = rows.get(cell) ?? { chapters: cell, narrator: "", aliases: [] };
      rows.set(cell, { ...row, narrator: narrator || row.narrator, aliases: union(row.aliases, aliases) });
    };
    // A row without aliases still says where the name itself holds.
    const says = (row) => row.aliases.length || row.narrator || (row.isByName && !person.isListed);
    for (const row of person.rows.filter(says)) add(row.chapters, row.narrator, row.aliases);
    const told = draft.toldBy(person);
    if (person.narrates || !(rows.size || told.length)) add(null, person.narrates, []);
    if (told.length) add(told, "yes", []);
    return [...rows.values()].map((row) => ({
      name: person.name,
      aliases: row.aliases.map((alias) => alias.replace(/[,;]/g, "")).join("; "),
      gender: person.gender ?? "",
      narrator: row.narrator,
      drop: person.isDropped ? "yes" : "",
      chapters: row.chapters,
    }));
  });
}

function correctionRows(draft) {
  // One that is in force finds its person by name, so it is said again if that name has changed.
  const renamed = editing.corrections_in_force.filter(({ who, name }) => who !== null && draft.person(who).isListed && draft.person(who).name !== name);
  return [
    ...renamed.map(({ passage, kind, who }) => ({ passage, kind, name: draft.person(who).name })),
    ...[...draft.corrections.values()].map((edit) => (
      { passage: located(edit), kind: edit.kind, name: edit.who === null ? "nobody" : draft.person(edit.who).name }
    )),
  ];
}

// By the option that takes each. A sheet with nothing new in it is left out.
function sheetsOf(draft) {
  const sheets = { cast: draft.hasNewCast ? castRows(draft) : [], corrections: correctionRows(draft) };
  return Object.fromEntries(Object.entries(sheets).filter(([, rows]) => rows.length));
}

// The apostrophe keeps a spreadsheet from running a formula, and the first mark tells Excel that it is UTF-8.
function csvOf(rows) {
  const whole = rows.map((row) => ({ book_id: editing.book_id, ...row, format_version: "1" }));
  const cell = (text) => `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  return "\ufeff" + [Object.keys(whole[0]), ...whole.map(Object.values)].map((cells) => cells.map(cell).join() + "\r\n").join("");
}
