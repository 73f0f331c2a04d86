// The book's words and layers, for the reader and the lists of passages.
// The words reach the page as text nodes only, never as markup.
const book = JSON.parse(byId("book").textContent);

const layers = Object.fromEntries(Object.entries(book.layers).map(([kind, columns]) => [
  kind,
  columns.start.map((_, row) => Object.fromEntries([["layer", kind], ...Object.entries(columns).map(([name, values]) => [name, values[row]])])),
]));
for (const [kind, rows] of Object.entries(book.corrected)) for (const row of rows) layers[kind][row].is_corrected = true;

// How rows and people are shown. Where the book can be corrected, edits.js puts a Draft here.
let draft = { shown: (row) => row, names: (ids) => names(ids) };
let nRedraws = 0; // A view that skips needless drawing counts this among what it shows.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const words = (start, end) => book.words.slice(Math.max(start, 0), end).join("");
const sectionOf = (token) => Math.max(book.sections.findLastIndex((section) => section.start <= token), 0);
const names = (ids) => ids.map((id) => book.cast[id]?.name).join(" and ");
const isDoubtful = (row) => "confidence" in row && (row.confidence ?? 0) < book.doubtful_below;
const doubt = (row) => (draft.shown(row).is_corrected ? " corrected" : isDoubtful(row) ? " doubtful" : "");

function speakerOf(quote) {
  const shown = draft.shown(quote);
  return shown.who.length ? draft.names(shown.who) + (isDoubtful(shown) ? "?" : "") : "speaker unknown";
}

function credit(row) {
  const { who, confidence, is_corrected } = draft.shown(row);
  const sureness = is_corrected ? "corrected" : who.length && confidence != null && `${Math.floor(confidence * 100 + 1e-6)}% sure`;
  return [draft.names(who), sureness].filter(Boolean).join(", ");
}
