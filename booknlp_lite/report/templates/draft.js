// The cast and rows as they stand after a list of edits. The list is played from its start after each change,
// so any one edit can be undone. An edit is one of:
//   {kind: "speaker" | "addressee" | "mention", start, end, who}    `who` is null for no one
//   {kind: "rename" | "gender" | "narrates", who, value}
//   {kind: "merge", who, other}
//   {kind: "split", who, other, aliases, isShared}
//   {kind: "narrator", who, chapters}
//   {kind: "drop" | "keep", who}
// A person's id is their `character_id`, or else the name of someone whom the tables lack.
const { editing } = book;
const ROW_KINDS = ["speaker", "addressee", "mention"];
const rowKey = (kind, row) => `${kind} ${row.start} ${kind === "mention" ? row.end : ""}`;
const union = (...lists) => [...new Set(lists.flat())];
const CHAPTERS = union(book.sections.map((section) => section.chapter));
const chapterTitle = (chapter) => book.sections.find((section) => section.chapter === chapter).title;
const isNameless = ({ found }) => Boolean(found?.is_narrator && !found.is_named);
const overlap = (a, b) => !a || !b || a.some((chapter) => b.includes(chapter)); // Null is every chapter.

class Draft {
  people = new Map(); // Each has `rows` of aliases, if the cast file is to list them.
  narrators = new Map(); // A person's id, by chapter.
  corrections = new Map(); // The last edit of each row, by `rowKey`.
  hasNewCast = false;

  constructor(edits) {
    editing.people.forEach((found, id) => this.people.set(id, { id, found, name: found.label, rows: [] }));
    // A later cast file takes the place of an earlier, so the new one must say all that the one in force does.
    for (const { who, aliases, gender, narrator, drop, chapters } of editing.cast_in_force) {
      const person = this.person(who);
      person.gender ||= gender;
      person.isDropped ||= drop;
      if (!chapters) person.narrates ||= narrator;
      else if (narrator === "yes") this.narrator(person, { chapters });
      if (chapters && narrator === "yes" && !aliases.length) person.rows.push({ aliases, chapters: null, narrator: "" });
      else person.rows.push({ aliases, chapters, narrator: chapters && narrator === "no" ? narrator : "", isByName: !aliases.length });
    }
    for (const edit of edits) {
      if (ROW_KINDS.includes(edit.kind)) this.corrections.set(rowKey(edit.kind, edit), edit);
      else this[edit.kind](this.listed(edit.who), edit);
    }
    // A correction finds someone by their name, unless it is new or another bears it too.
    for (const { who } of this.corrections.values()) {
      const person = who === null ? null : this.person(who);
      if (person && !person.rows.length && (!person.found || person.found.is_namesake)) this.listed(who);
    }
  }

  // Whoever this id now stands for.
  person(id) {
    if (!this.people.has(id)) this.people.set(id, { id, name: id, rows: [] });
    const person = this.people.get(id);
    return person.into ? this.person(person.into.id) : person;
  }

  get everyone() { return [...this.people.values()].filter((person) => !person.into); }

  aliasesOf(person) { return union(person.isListed ? [] : person.found?.aliases ?? [], ...person.rows.map((row) => row.aliases)); }

  // With rows that hold all that the tables know them by, so that they stay whole under any name.
  listed(id) {
    const person = this.person(id);
    if (person.isListed) return person;
    const { found, rows } = person;
    const others = this.aliasesOf(person).filter((alias) => !rows.some((row) => row.aliases.includes(alias)));
    person.isListed = this.hasNewCast = true;
    if (rows.length) {
      // A row's name counts as an alias.
      if (isInBook(person.name) && !isNameless(person)) for (const row of rows) row.aliases = union(row.aliases, person.name);
    } else {
      rows.push({ aliases: [], chapters: found?.chapters ?? null, narrator: "" });
      if (isNameless(person)) this.keepNarrating(person);
    }
    const widest = rows.find((row) => !row.chapters) ?? rows[0];
    widest.aliases = union(widest.aliases, others);
    // A name that one row lists is that row's alone, so whoever shares one is listed too.
    for (const other of this.everyone.filter((other) => other.found && !other.rows.length)) {
      if (other.found.aliases.some((alias) => others.includes(alias)) && overlap(widest.chapters, other.found.chapters)) this.listed(other.id);
    }
    return person;
  }

  // A narrator without a name is known only by what they tell.
  keepNarrating(person) {
    const isAlone = editing.people.filter((found) => found.is_narrator).length === 1;
    const told = CHAPTERS.filter((chapter) => (editing.narrators[chapter] ?? (isAlone && person.id)) === person.id);
    if (!told.length) person.narrates = "yes";
    this.narrator(person, { chapters: told.filter((chapter) => !this.narrators.has(chapter)) });
  }

  rename(person, { value }) { person.name = value; }

  gender(person, { value }) { person.gender = value; }

  drop(person) { person.isDropped = true; }

  keep() {} // To be listed is enough.

  narrator(person, { chapters }) { for (const chapter of chapters) this.narrators.set(chapter, person.id); }

  narrates(person, { value }) {
    person.narrates = value;
    if (value === "no") for (const chapter of this.toldBy(person)) this.narrators.delete(chapter);
  }

  toldBy(person) { return [...this.narrators].filter(([, id]) => this.person(id) === person).map(([chapter]) => chapter); }

  merge(person, { other }) {
    const into = this.listed(other);
    if (into === person) return;
    into.rows.push(...person.rows);
    into.gender ||= person.gender;
    into.narrates ||= person.narrates;
    person.into = into;
  }

  split(person, { other, aliases, isShared }) {
    const bearer = this.listed(other);
    if (bearer === person) return;
    for (const row of person.rows) {
      bearer.rows.push({ aliases: row.aliases.filter((alias) => aliases.includes(alias)), chapters: row.chapters, narrator: "" });
      if (!isShared) row.aliases = row.aliases.filter((alias) => !aliases.includes(alias));
    }
  }

  // A row of any layer, as the edits leave it.
  shown(row, kind = { quotes: "speaker", mentions: "mention" }[row.layer]) {
    const edit = this.corrections.get(rowKey(kind, row));
    const ids = edit ? [edit.who ?? []].flat() : kind === "addressee" ? row.to : row.who;
    const who = union(ids.map((id) => this.person(id)).filter((person) => !person.isDropped).map(({ id }) => id));
    return edit ? { ...row, who, confidence: 1, is_corrected: true } : { ...row, who };
  }

  names(ids) { return ids.map((id) => this.person(id).name).join(" and "); }
}
