// The reader, and the passages behind each number. Both follow the address, so any view can be bookmarked:
//   #read?token=120     #passages?kind=quotes&who=3&from=0&to=900
// The book's words reach the page as text nodes only, never as markup.
const book = JSON.parse(document.getElementById("book").textContent);
const byId = (id) => document.getElementById(id);
const CONTEXT_TOKENS = 14;
const LONGEST_EXCERPT_TOKENS = 90;
const PASSAGES_AT_ONCE = 100;
const ROLES = { agent: "does", patient: "undergoes", poss: "has", mod: "is" };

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
const sectionOf = (token) => book.sections.findLastIndex((section) => section.start <= token);
const names = (ids) => ids.map((id) => book.cast[id].name).join(" and ");
const isDoubtful = (row) => "confidence" in row && (row.confidence ?? 0) < book.doubtful_below;
const doubt = (row) => (isDoubtful(row) ? " doubtful" : "");
const credit = (row) =>
  row.who.length ? names(row.who) + (row.confidence == null ? "" : `, ${Math.floor(row.confidence * 100 + 1e-6)}% sure`) : "";
const passagesOf = (kind, row) => `#passages?kind=${kind}&who=${row.who}`;

let section = 0;

// For each token of the section, the row that covers it. Of nested mentions, the inner comes later and wins.
function cover(kind, start, end) {
  const rows = new Array(end - start);
  for (const row of layers[kind]) {
    if (row.start < end && row.end > start) rows.fill(row, Math.max(row.start - start, 0), row.end - start);
  }
  return (token) => rows[token - start];
}

// Splits tokens into runs that one row (or none) covers.
function* runs(start, end, rowAt) {
  for (let first = start, token = start + 1; token <= end; token++) {
    if (token === end || rowAt(token) !== rowAt(first)) {
      yield [first, token, rowAt(first)];
      first = token;
    }
  }
}

const MARKS = {
  quotes: (row, content) => {
    const speaker = row.who.length
      ? element("a", { href: passagesOf("quotes", row), title: credit(row) }, names(row.who) + (isDoubtful(row) ? "?" : ""))
      : element("span", {}, "speaker unknown");
    speaker.className = "speaker" + doubt(row);
    return element("span", { className: "quote" + doubt(row) }, speaker, ...content);
  },
  mentions: (row, content) => {
    const followed = String(row.who) === byId("follow").value ? " followed" : "";
    const className = "mention" + doubt(row) + followed;
    return element("a", { className, href: passagesOf("mentions", row), title: credit(row) }, ...content);
  },
  events: (row, content) => element("span", { className: "event" }, ...content),
};

// The space after the last token is left to the caller, so that no underline runs on past a word.
function marked(start, end, covers) {
  if (!covers.length) return [words(start, end).trimEnd()];
  const [[kind, rowAt], ...inner] = covers;
  return [...runs(start, end, rowAt)].flatMap(([first, last, row]) => {
    const content = marked(first, last, inner);
    const space = last < end && book.words[last - 1].endsWith(" ") ? [" "] : [];
    return [...(row ? [MARKS[kind](row, content)] : content), ...space];
  });
}

function showSection(index, soughtToken) {
  section = index;
  const { start, end } = book.sections[index];
  const covers = Object.keys(MARKS).map((kind) => [kind, cover(kind, start, end)]);
  const starts = book.paragraphs.filter((token) => token >= start && token < end);
  byId("text").replaceChildren(...starts.map((first, i) => {
    const last = starts[i + 1] ?? end;
    const className = first <= soughtToken && soughtToken < last ? "sought" : "";
    return element("p", { className }, ...marked(first, last, covers));
  }));
  byId("section").selectedIndex = index;
  for (const button of document.querySelectorAll("[data-turn]")) {
    button.disabled = !book.sections[index + Number(button.dataset.turn)];
  }
}

function select(query) {
  const who = query.get("who")?.split(",").map(Number) ?? [];
  const [from, to] = [Number(query.get("from") ?? 0), Number(query.get("to") ?? Infinity)];
  const equals = (row, name) => !query.has(name) || row[name] === query.get(name);
  return layers[query.get("kind")].filter((row) =>
    from <= row.start && row.start < to
    && who.every((id) => row.who.includes(id))
    && equals(row, "role") && equals(row, "lemma")
    && (!query.has("counted") || book.cast[row.who[0]].counted_as === query.get("counted"))
    && (!query.has("doubtful") || isDoubtful(row)));
}

function describe(query, rows) {
  const kind = query.get("kind") === "attributes" ? "characterizing words" : query.get("kind");
  const spoken = kind === "quotes" ? rows.reduce((sum, row) => sum + row.n_words, 0) : null;
  return [
    `${rows.length.toLocaleString("en")} ${query.has("doubtful") ? "doubtful " : ""}${rows.length === 1 ? kind.slice(0, -1) : kind}`,
    spoken !== null && `${spoken.toLocaleString("en")} words`,
    query.has("who") && names(query.get("who").split(",")),
    query.has("counted") && { she: "women", he: "men" }[query.get("counted")],
    query.has("role") && ROLES[query.get("role")],
    query.has("lemma") && `“${query.get("lemma")}”`,
    query.has("from") && ["from", "to"].map((edge) => `${Math.round(100 * query.get(edge) / book.words.length)}%`).join(" to "),
  ].filter(Boolean).join(" · ");
}

function passage(row) {
  const end = Math.min(row.end, row.start + LONGEST_EXCERPT_TOKENS);
  const text = words(row.start, end);
  const place = [book.sections[sectionOf(row.start)].title, credit(row), row.is_negated && "negated"];
  return element("li", { className: doubt(row) },
    element("a", { href: `#read?token=${row.start}` }, place.filter(Boolean).join(" · ")),
    "… " + words(row.start - CONTEXT_TOKENS, row.start),
    element("mark", {}, text.trimEnd()),
    (text.endsWith(" ") ? " " : "") + (end === row.end ? words(end, end + CONTEXT_TOKENS) : "") + "…");
}

function showPassages(query) {
  const rows = select(query);
  const [panel, list, more] = [byId("passages"), byId("found"), byId("more-passages")];
  panel.querySelector("h2").textContent = describe(query, rows);
  list.replaceChildren();
  more.onclick = () => {
    list.append(...rows.slice(list.children.length, list.children.length + PASSAGES_AT_ONCE).map(passage));
    more.hidden = list.children.length === rows.length;
  };
  more.onclick();
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus();
}

function followAddress() {
  const [view, parameters] = location.hash.split("?");
  const query = new URLSearchParams(parameters);
  if (view === "#passages" && query.get("kind") in layers) showPassages(query);
  if (view === "#read") {
    const token = Number(query.get("token"));
    if (byId("passages").offsetWidth > innerWidth / 2) byId("passages").hidden = true; // It would cover the text.
    showSection(Math.max(sectionOf(token), 0), query.has("top") ? undefined : token);
    (document.querySelector(".sought") ?? byId("reader")).scrollIntoView({ block: query.has("top") ? "start" : "center" });
  }
}

const turnTo = (index) => { location.hash = `#read?token=${book.sections[index].start}&top`; };
byId("section").append(...book.sections.map(({ title }) => new Option(title)));
byId("section").onchange = (change) => turnTo(change.target.selectedIndex);
byId("follow").append(...book.cast.map(({ name }, id) => new Option(name, id)));
byId("follow").onchange = () => showSection(section);
for (const button of document.querySelectorAll("[data-turn]")) {
  button.onclick = () => turnTo(section + Number(button.dataset.turn));
}
for (const box of document.querySelectorAll("[data-layer]")) {
  box.onchange = () => byId("text").classList.toggle(`shows-${box.dataset.layer}`, box.checked);
  box.onchange();
}
byId("close").onclick = () => {
  byId("passages").hidden = true;
  location.hash = "#closed"; // Names no element, so the page stays where it is and the same link works again.
};
addEventListener("keydown", (key) => key.key === "Escape" && !byId("passages").hidden && byId("close").click());
addEventListener("hashchange", followAddress);
showSection(0);
followAddress();
