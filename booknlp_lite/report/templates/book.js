// The book's words and layers, for the reader and the lists of passages.
// The words reach the page as text nodes only, never as markup.
const book = JSON.parse(byId("book").textContent);

const layers = Object.fromEntries(Object.entries(book.layers).map(([kind, columns]) => [
  kind,
  columns.start.map((_, row) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]]))),
]));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const words = (start, end) => book.words.slice(Math.max(start, 0), end).join("");
const sectionOf = (token) => Math.max(book.sections.findLastIndex((section) => section.start <= token), 0);
const names = (ids) => ids.map((id) => book.cast[id]?.name).join(" and ");
const isDoubtful = (row) => "confidence" in row && (row.confidence ?? 0) < book.doubtful_below;
const doubt = (row) => (isDoubtful(row) ? " doubtful" : "");
const speakerOf = (quote) => (quote.who.length ? names(quote.who) + (isDoubtful(quote) ? "?" : "") : "speaker unknown");
const credit = (row) =>
  row.who.length ? names(row.who) + (row.confidence == null ? "" : `, ${Math.floor(row.confidence * 100 + 1e-6)}% sure`) : "";
