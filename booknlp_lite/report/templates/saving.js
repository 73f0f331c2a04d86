// Saving the sheets, and the command that applies them.
// Given a name that is taken, a browser saves under another, and the command would apply the older file.
// So a file's name ends in a hash of what it holds: FNV-1a.
function fileName(option, rows) {
  const hash = [...csvOf(rows)].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 0x01000193), 0x811c9dc5);
  return `${editing.file_stem}-${option}-${(hash >>> 8).toString(16).padStart(6, "0")}.csv`;
}

// The page holds only the way from itself to the tables, so that sharing it gives away no one's home folder.
function tablesFolder() {
  if (location.protocol !== "file:" || editing.out === null) return "OUT";
  const path = decodeURIComponent(new URL(editing.out, location.href).pathname);
  if (location.host || /^\/[A-Za-z]:/.test(path)) return `"${location.host ? `//${location.host}${path}` : path.slice(1)}"`; // Windows.
  return /^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

function save(option, rows) {
  const href = URL.createObjectURL(new Blob([csvOf(rows)], { type: "text/csv" }));
  element("a", { href, download: fileName(option, rows) }).click();
}

function steps(sheets) {
  const files = Object.entries(sheets);
  const options = files.map(([option, rows]) => `--${option} ${fileName(option, rows)}`);
  return [
    element("div", { className: "controls" }, ...files.map(([option, rows]) =>
      element("button", { onclick: () => save(option, rows) }, `Save the ${option} file`))),
    element("p", { className: "note" }, "Then run this in the folder where you saved them, and write the report again."),
    element("pre", {}, "booknlp-lite run", ...[`-o ${tablesFolder()}`, ...options].flatMap((option) => [" ", element("span", {}, option)])),
  ];
}

// A page's own sheets, had they been applied to this annotation, would add nothing to it.
function isInForce({ cast, corrections = [] }) {
  const said = (rows) => rows.map(({ passage, kind, name }) => JSON.stringify([lettersOf(passage), kind, wordsOf(name)]));
  const inForce = said(editing.corrections_in_force);
  const inOrder = (rows) => JSON.stringify(rows.map((row) => JSON.stringify(row).normalize()).sort());
  return said(corrections).every((row) => inForce.includes(row)) && (!cast || inOrder(cast) === inOrder(castRows(new Draft([]))));
}

// Edits to another annotation of this book are forgotten once they are in force, and offered until then.
function earlierEdits(store) {
  const keys = Object.keys(store).filter((key) => key.startsWith(STORE_PREFIX) && key !== STORE_KEY);
  return keys.flatMap((key) => {
    const earlier = JSON.parse(store.getItem(key));
    if (isInForce(earlier.sheets)) {
      store.removeItem(key);
      return [];
    }
    const discard = () => { store.removeItem(key); redraw(edits, null, byId("edits")); };
    return element("div", { className: "notice" },
      `You made ${counted(earlier.edits.length, "edit")} to another annotation of this book, and not all are in force in this one. Apply them before you edit further.`,
      element("details", {}, element("summary", {}, "The edits"), element("ol", {}, ...earlier.edits.map((edit) => element("li", {}, edit.said)))),
      ...steps(earlier.sheets),
      element("button", { onclick: discard }, "Discard them"));
  });
}

function showSaving() {
  byId("apply").replaceChildren(...(edits.length ? steps(sheetsOf(draft)) : []));
  byId("earlier-edits").replaceChildren(...(withStore(earlierEdits) ?? []));
}
