// The reader's edits: kept in the browser, said in words, and undone.
// The browser's store is shared by every book, and ids hold for only one annotation of one.
const STORE_PREFIX = `booknlp-lite edits ${JSON.stringify(editing.book_id)} `;
const STORE_KEY = STORE_PREFIX + editing.fingerprint;
const QUOTED_TOKENS = 10;
let edits;

// A browser may be set to store nothing, or be full.
function withStore(action) {
  try {
    return action(localStorage);
  } catch {
    byId("not-kept").hidden = false;
  }
}

function takeEdits(all) {
  edits = all;
  draft = new Draft(edits);
  nRedraws += 1;
}

const storedEdits = () => withStore((store) => JSON.parse(store.getItem(STORE_KEY))?.edits) ?? [];
const withKey = (key) => document.querySelector(`[data-key="${key}"]`);

// Controls are drawn anew after an edit. `key` finds the one that had the focus, or `otherwise` takes it.
function redraw(all, key, otherwise) {
  savePlace();
  takeEdits(all);
  followAddress();
  const target = withKey(key) ?? otherwise;
  if (target?.closest(GROUPS)) oneStop(target.closest(GROUPS), target);
  if (target) focusOn(target);
}

function setEdits(all, said, key, otherwise) {
  redraw(all, key, otherwise);
  // The sheets are kept too, since they outlive the ids.
  withStore((store) => (all.length ? store.setItem(STORE_KEY, JSON.stringify({ edits, sheets: sheetsOf(draft) })) : store.removeItem(STORE_KEY)));
  byId("last-edit").textContent = byId("announced").textContent = said;
}

function addEdits(added, key, otherwise) {
  if (!added.length) return;
  const said = added.map((edit) => ({ ...edit, said: inWords(edit) }));
  const isReplaced = (old) => ROW_KINDS.includes(old.kind) && added.some((edit) => rowKey(edit.kind, edit) === rowKey(old.kind, old));
  setEdits([...edits.filter((old) => !isReplaced(old)), ...said], said.map((edit) => edit.said).join(" "), key, otherwise);
}

function undo(undone, key, otherwise) {
  setEdits(edits.filter((edit) => !undone.includes(edit)), `Undone: ${undone.map((edit) => edit.said).join(" ")}`, key, otherwise);
}

function chaptersInWords(ids) {
  if (ids.length === CHAPTERS.length) return "the whole book";
  return rangesOf(ids).map((range) => union(range).map(chapterTitle).join(" to ")).join("; ");
}

function inWords(edit) {
  const nameOf = (id) => (id === null ? "no one in the cast" : draft.people.has(id) ? draft.names([id]) : id);
  const name = nameOf(edit.who);
  const opening = () => words(edit.start, Math.min(edit.end, edit.start + QUOTED_TOKENS)).trimEnd() + (edit.end - edit.start > QUOTED_TOKENS ? " …" : "");
  return {
    speaker: () => `${opening()} is spoken by ${name}.`,
    addressee: () => `${opening()} is spoken to ${name}.`,
    mention: () => `“${opening()}” is ${name}.`,
    rename: () => `${name} is called ${edit.value}.`,
    gender: () => `The pronoun of ${name} is ${edit.value || "left to the model"}.`,
    narrates: () => ({ yes: `${name} is a narrator.`, no: `${name} is no narrator.` })[edit.value] ?? `Whether ${name} narrates is left to the model.`,
    merge: () => `${name} is merged into ${nameOf(edit.other)}.`,
    keep: () => `${name} is no one else in the cast.`,
    split: () => `“${edit.aliases.join("”, “")}”: ${nameOf(edit.other)}${edit.isShared ? " as well as" : ", not"} ${name}.`,
    narrator: () => `${name} tells ${chaptersInWords(edit.chapters)}.`,
    drop: () => `${name} is dropped.`,
  }[edit.kind]();
}

function button(text, key, onclick, ariaLabel = null) {
  const made = element("button", { onclick, ariaLabel }, text);
  made.dataset.key = key;
  return made;
}

const readLink = ({ start, end }) => element("a", { href: `#read?token=${start}&end=${end}` }, book.sections[sectionOf(start)].title);

// Beside each name in the cast, what the edits say of them.
function noteCast() {
  for (const opener of document.querySelectorAll("#cast-list [data-who]")) {
    const id = Number(opener.dataset.who);
    const own = edits.filter((edit) => !ROW_KINDS.includes(edit.kind) && [edit.who, edit.other].includes(id));
    opener.closest("td").querySelector(".edited").textContent = own.map((edit) => edit.said).join(" ");
  }
}

let editsShownFor;

function showEdits() {
  if (editsShownFor === nRedraws) return;
  editsShownFor = nRedraws;
  byId("edit-count").textContent = edits.length ? `Save ${counted(edits.length, "edit")}` : "No edits yet";
  byId("edit-list").replaceChildren(...edits.map((edit, index) => element("li", {},
    edit.said, " ", "start" in edit ? readLink(edit) : "", " ",
    button("Undo", `undo ${index}`, () => undo([edit], `undo ${Math.min(index, edits.length - 2)}`, byId("edits")), `Undo: ${edit.said}`))));
  showSaving();
  noteCast();
}

takeEdits(storedEdits());
views.push(showEdits);
byId("correcting").onchange = (change) => restyle({ correct: change.target.checked ? 1 : null });
views.push((query) => { byId("correcting").checked = query.has("correct"); });
byId("cast-list")?.addEventListener("drawn", noteCast);
// Another tab may be editing the same book.
addEventListener("storage", ({ key }) => (key === null || key.startsWith(STORE_PREFIX)) && redraw(storedEdits()));
