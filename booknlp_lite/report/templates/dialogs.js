// The forms for a quote or mention, for a character, and for a narrator. Each turns its fields into edits.
const [NO_ONE, SOMEONE_NEW] = ["null", "new"]; // Any other choice is a person's id, as JSON.
const NEARBY_TOKENS = 600;
const [BEFORE_TOKENS, AFTER_TOKENS] = [70, 25];

class BadField extends Error {
  constructor(field, message) { super(message); this.field = field; }
}

// `read` gives the edits, or throws a BadField. `key` is that of the control which opened the form.
function ask(id, heading, key, read) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  dialog.querySelector("h2").textContent = heading;
  form.elements.cancel.onclick = () => dialog.close();
  form.oninput = () => { for (const field of form.elements) field.setCustomValidity(""); };
  form.oninput();
  form.onsubmit = (submit) => {
    submit.preventDefault();
    try {
      const added = read();
      dialog.close();
      addEdits(added, key, byId("reader"));
    } catch (fault) {
      if (!(fault instanceof BadField)) throw fault;
      fault.field.setCustomValidity(fault.message);
      fault.field.reportValidity();
    }
  };
  dialog.showModal();
}

const fieldsOf = (id) => byId(id).querySelector("form").elements;
const choiceOf = (person) => new Option(person.name, JSON.stringify(person.id));
const inTheCast = () => draft.everyone.filter((person) => !person.isDropped);

function newName(field, owner) {
  const name = field.value.normalize().trim().replace(/\s+/g, " ");
  const bearer = draft.everyone.find((person) => person !== owner && person.name.toLowerCase() === name.toLowerCase());
  if (bearer) throw new BadField(field, `${bearer.name} is in the cast already. Choose them from the list, or use another name.`);
  // These mean something else in a corrections file.
  if (!lettersOf(name) || /^nobody$|^not |;/i.test(name)) throw new BadField(field, "A name needs a letter and no semicolon, and cannot be “nobody” or begin with “not”.");
  return name;
}

// Fills one `someone` of correcting.html, or hides it if `chosen` is undefined. Returns what reads it.
function someone(fields, name, chosen, { near = [], except, noOne = true } = {}) {
  const [list, typed] = [fields[name], fields[`${name}-name`]];
  const people = inTheCast().filter((person) => person !== except);
  const group = (label, members) => (members.length ? [element("optgroup", { label }, ...members.map(choiceOf))] : []);
  list.replaceChildren(
    ...group("Near here", near.map((id) => draft.person(id))),
    ...group(near.length ? "Others" : "The cast", people.filter((person) => !near.includes(person.id))),
    ...(noOne ? [new Option("No one in the cast", NO_ONE)] : []),
    new Option("Someone new…", SOMEONE_NEW));
  list.value = chosen === SOMEONE_NEW ? chosen : JSON.stringify(chosen ?? null);
  if (list.selectedIndex < 0) list.selectedIndex = 0;
  list.closest(".someone").hidden = list.disabled = chosen === undefined;
  typed.value = "";
  (list.onchange = () => { typed.closest("label").hidden = typed.disabled = list.value !== SOMEONE_NEW; })();
  return () => {
    if (list.value !== SOMEONE_NEW) return JSON.parse(list.value);
    // The name is their id too, so it must not be one that someone had before a merge or a new name.
    const name = newName(typed);
    if (draft.people.has(name)) throw new BadField(typed, `${name} is now ${draft.names([name])}. Use another name.`);
    return name;
  };
}

// Nearest first.
function peopleNear(row) {
  const distance = (other) => Math.abs(other.start - row.start);
  const rows = [...layers.mentions, ...layers.quotes].filter((other) => distance(other) < NEARBY_TOKENS);
  return union(...rows.sort((a, b) => distance(a) - distance(b)).map((other) => draft.shown(other).who));
}

// A row amid its paragraphs, with the speakers of the other quotes.
function inContext({ start, end }) {
  const last = Math.min(end, start + LONGEST_EXCERPT_TOKENS);
  const [from, to] = [Math.max(start - BEFORE_TOKENS, 0), Math.min(last + AFTER_TOKENS, book.words.length)];
  const breaks = book.paragraphs.filter((token) => from < token && token < to);
  const quotes = layers.quotes.filter((quote) => from <= quote.start && quote.start < to && quote.start !== start);
  return [from, ...breaks].map((first, index) => {
    const stop = breaks[index] ?? to;
    const cuts = union(first, start, last, quotes.map((quote) => quote.start)).filter((at) => first <= at && at < stop).sort((a, b) => a - b);
    const pieces = cuts.flatMap((at, nth) => {
      const [text, quote] = [words(at, cuts[nth + 1] ?? stop), quotes.find((quote) => quote.start === at)];
      const said = start <= at && at < last ? [element("mark", {}, text.trimEnd()), text.endsWith(" ") ? " " : ""] : [text];
      return quote ? [element("b", {}, speakerOf(quote)), " ", ...said] : said;
    });
    const isCut = (token) => token < book.words.length && !book.paragraphs.includes(token);
    return element("p", { className: "turn" }, isCut(first) ? "… " : "", ...pieces, isCut(stop) ? "…" : "");
  });
}

function correctRow(row, key, marks = {}) {
  const [fields, near] = [fieldsOf("row-dialog"), peopleNear(row)];
  const kinds = row.layer === "quotes" ? ["speaker", "addressee"] : ["mention"];
  const was = (kind) => draft.shown(row, kind).who[0] ?? null;
  const chosen = Object.fromEntries(ROW_KINDS.map((kind) => [kind, someone(fields, kind, kinds.includes(kind) ? was(kind) : undefined, { near })]));
  byId("row-dialog").querySelector(".context").replaceChildren(...inContext(row));
  ask("row-dialog", row.layer === "quotes" ? "Who speaks, and to whom?" : "Who is meant?", key, () => {
    const all = kinds.map((kind) => ({ kind, start: row.start, end: row.end, who: chosen[kind](), ...marks }));
    const changes = all.filter((edit) => edit.who !== was(edit.kind));
    return changes.length ? changes : all.slice(0, 1); // To change nothing is to vouch for it.
  });
}

function correctPerson(id, key, marks = {}) {
  const [fields, person] = [fieldsOf("person-dialog"), draft.person(id)];
  const [who, aliases] = [person.id, draft.aliasesOf(person)];
  fields.name.value = person.name;
  fields.gender.options[0].text = `Leave it to the model${person.found && !person.gender ? ` (${person.found.gender})` : ""}`;
  fields.gender.value = person.gender ?? "";
  fields.narrator.options[0].text = `Leave it to the model${person.found && !person.narrates ? ` (${person.found.is_narrator ? "yes" : "no"})` : ""}`;
  fields.narrator.value = person.narrates ?? "";
  fields.narrator.closest("label").hidden = isNameless(person); // To narrate is all that they are known by.
  fields.into.replaceChildren(new Option("No one", NO_ONE), ...inTheCast().filter((other) => other !== person).map(choiceOf));
  fields.drop.checked = fields.drop.disabled = Boolean(person.isDropped);
  fields.shared.checked = false;
  const boxes = aliases.map((value) => element("input", { type: "checkbox", value }));
  const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  fields.split.hidden = !aliases.length;
  fields.split.querySelector(".aliases").replaceChildren(...boxes.map((box) => element("label", { className: "tick" }, box, ` ${box.value}`)));
  const bearer = someone(fields, "bearer", SOMEONE_NEW, { except: person, noOne: false });
  (fields.split.onchange = () => { fields.taken.hidden = fields.taken.disabled = !ticked().length; })();

  ask("person-dialog", person.name, key, () => {
    const added = [];
    const name = fields.name.value === person.name ? person.name : newName(fields.name, person);
    if (ticked().length) {
      const [other, isShared] = [bearer(), fields.shared.checked];
      if (String(other).toLowerCase() === name.toLowerCase()) throw new BadField(fields.name, "The two need different names.");
      if (!isShared && ticked().length === aliases.length) throw new BadField(boxes[0], "Leave them one name at least, or merge them.");
      if (!isShared && ticked().includes(name)) throw new BadField(fields.name, "This name goes to someone else. Give them another.");
      added.push({ kind: "split", who, other, aliases: ticked(), isShared });
    }
    if (name !== person.name) added.push({ kind: "rename", who, value: name });
    if (fields.gender.value !== (person.gender ?? "")) added.push({ kind: "gender", who, value: fields.gender.value });
    if (fields.narrator.value !== (person.narrates ?? "")) added.push({ kind: "narrates", who, value: fields.narrator.value });
    const isDropped = fields.drop.checked && !person.isDropped;
    if (isDropped && fields.into.value !== NO_ONE) throw new BadField(fields.drop, "Merge them or drop them, not both.");
    if (isDropped) added.push({ kind: "drop", who });
    if (fields.into.value !== NO_ONE) added.push({ kind: "merge", who, other: JSON.parse(fields.into.value) });
    return added.map((edit) => ({ ...edit, ...marks }));
  });
}

function narratorOf(chapter) {
  const id = draft.narrators.get(chapter) ?? editing.narrators[chapter] ?? null;
  return id === null ? null : draft.person(id).id;
}

function correctNarrator(first, last, key, marks = {}) {
  const fields = fieldsOf("narrator-dialog");
  const chosen = someone(fields, "narrator", narratorOf(first), { noOne: false });
  for (const [list, chapter] of [[fields.first, first], [fields.last, last]]) {
    list.replaceChildren(...CHAPTERS.map((id) => new Option(chapterTitle(id), id)));
    list.value = chapter;
  }
  ask("narrator-dialog", "Who is “I”?", key, () => {
    const chapters = CHAPTERS.slice(fields.first.selectedIndex, fields.last.selectedIndex + 1);
    if (!chapters.length) throw new BadField(fields.last, "This comes before the first chapter.");
    return [{ kind: "narrator", who: chosen(), chapters, ...marks }];
  });
}

const rowAt = (layer, start, end) => layers[layer].find((row) => row.start === start && row.end === end);

function correctingButton(row) {
  const key = `listed ${row.start} ${row.end}`;
  return Object.assign(button("", key, () => correctRow(row, key), `Edit ${words(row.start, Math.min(row.end, row.start + QUOTED_TOKENS))}`), { className: "edit" });
}

linkHandlers.correct = (query, link) =>
  correctRow(rowAt(query.get("kind"), Number(query.get("token")), Number(query.get("end"))), link.dataset.key);
byId("cast-list")?.addEventListener("click", ({ target }) => target.dataset.who && correctPerson(Number(target.dataset.who), target.dataset.key));
byId("set-narrator").onclick = () => {
  const { chapter } = book.sections[byId("section").selectedIndex];
  correctNarrator(chapter, chapter, "narrator");
};
