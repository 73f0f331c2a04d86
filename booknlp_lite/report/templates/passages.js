// The panel of passages behind a number. In the address, `kind` names a layer and the other CONDITIONS pick
// its rows; `listed`, `scrolled` and `item` keep the place in the list.
const CONDITIONS = ["kind", "who", "from", "to", "role", "lemma", "location", "counted", "narrator", "doubtful"];
const CLOSED = Object.fromEntries([...CONDITIONS, "listed", "scrolled", "item"].map((name) => [name, null]));
const CONTEXT_TOKENS = 14;
const LONGEST_EXCERPT_TOKENS = 90;
const LONGEST_TURN_TOKENS = 45;
const TURNS_SHOWN = 6;
const PASSAGES_AT_ONCE = 100;
const ROLES = { agent: "does", patient: "undergoes", poss: "has", mod: "is" };
const [panel, found, morePassages] = ["passages", "found", "more-passages"].map(byId);
const coversText = matchMedia("(width < 50rem)"); // As in report.css.
let listShownFor, opener;

const peopleOf = (query) => query.get("who")?.split(",").map(Number) ?? [];
const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const kindOf = (query) => ({ attributes: "characterizing word", whereabouts: "sighting" })[query.get("kind")] ?? query.get("kind").slice(0, -1);

function select(query) {
  const who = peopleOf(query);
  const [from, to] = [Number(query.get("from") ?? 0), Number(query.get("to") ?? Infinity)];
  const equals = (row, name) => !query.has(name) || row[name] === query.get(name);
  const isCounted = (person) => person.counted_as === query.get("counted") && (query.has("narrator") || !person.is_narrator);
  return layers[query.get("kind")].filter((row) =>
    from <= row.start && row.start < to
    && (row.layer !== "mentions" || row.who.length)
    && who.every((id) => row.who.includes(id))
    && equals(row, "role") && equals(row, "lemma") && equals(row, "location")
    && (!query.has("counted") || isCounted(book.cast[row.who[0]]))
    && (!query.has("doubtful") || isDoubtful(row)));
}

function conditionsOf(query) {
  const span = ["from", "to"].map((edge) => `${Math.round(100 * query.get(edge) / book.words.length)}%`);
  return [
    query.has("who") && names(peopleOf(query)),
    query.has("counted") && { she: "women", he: "men" }[query.get("counted")],
    query.has("narrator") && "with narrators",
    query.has("role") && ROLES[query.get("role")],
    query.has("lemma") && `“${query.get("lemma")}”`,
    query.has("location") && book.places[query.get("location")],
    query.has("from") && [...new Set(span)].join(" to "),
  ].filter(Boolean);
}

function describe(query, rows) {
  const sum = (name) => rows.reduce((total, row) => total + row[name], 0);
  return [
    counted(rows.length, (query.has("doubtful") ? "doubtful " : "") + kindOf(query)),
    ...(query.get("kind") === "quotes" ? [counted(sum("n_words"), "word")] : []),
    ...(query.get("kind") === "exchanges" ? [counted(sum("n_replies"), "reply", "replies")] : []),
    ...conditionsOf(query),
  ].join(" · ");
}

function excerpt(row) {
  const end = Math.min(row.end, row.start + LONGEST_EXCERPT_TOKENS);
  const text = words(row.start, end);
  return [
    "… " + words(row.start - CONTEXT_TOKENS, row.start),
    element("mark", {}, text.trimEnd()),
    (text.endsWith(" ") ? " " : "") + (end === row.end ? words(end, end + CONTEXT_TOKENS) : "") + "…",
  ];
}

// A line for each turn of speech. A conversation may run for pages, so it is shown from where `who` join in.
function dialogue(row, who) {
  const turns = [];
  for (const quote of layers.quotes.filter((quote) => row.start <= quote.start && quote.start < row.end)) {
    if (quote.who.length && String(turns.at(-1)?.who) === String(quote.who)) turns.at(-1).end = quote.end;
    else turns.push({ ...quote });
  }
  const first = "n_replies" in row ? 0 : Math.max(turns.findIndex((turn) => who.includes(turn.who[0])), 0);
  const lines = turns.slice(first, first + TURNS_SHOWN).map((turn) => {
    const end = Math.min(turn.end, turn.start + LONGEST_TURN_TOKENS);
    const said = words(turn.start, end).trimEnd() + (end < turn.end ? " …" : "");
    return element("p", { className: "turn" }, element("b", {}, speakerOf(turn)), " ", said);
  });
  const rest = turns.length - lines.length;
  return rest ? [...lines, element("p", { className: "note" }, counted(rest, "other turn"))] : lines;
}

function passage(row, query) {
  const place = [book.sections[sectionOf(row.start)].title, credit(row), row.location && `${row.relation} ${book.places[row.location]}`, row.is_negated && "negated"];
  const isTalk = ["conversations", "exchanges"].includes(query.get("kind"));
  return element("li", { className: doubt(row) },
    ...("editing" in book && ["quotes", "mentions"].includes(row.layer) ? [correctingButton(row)] : []),
    element("a", { href: `#read?token=${row.start}&end=${row.end}` }, place.filter(Boolean).join(" · ")),
    ...(isTalk ? dialogue(row, peopleOf(query)) : excerpt(row)));
}

function fill(query) {
  const state = JSON.stringify([nRedraws, ...[...CONDITIONS, "listed"].map((name) => query.get(name))]);
  if (state === listShownFor) return;
  listShownFor = state;
  const rows = select(query);
  panel.querySelector("h2").textContent = describe(query, rows);
  found.replaceChildren(...rows.slice(0, Number(query.get("listed") ?? PASSAGES_AT_ONCE)).map((row) => passage(row, query)));
  morePassages.hidden = found.children.length === rows.length;
}

function makeWay() {
  for (const part of document.querySelectorAll("nav, main, footer")) part.inert = !panel.hidden && coversText.matches;
}

function showPassages(query) {
  const [wasOpen, hadFocus, before] = [!panel.hidden, panel.contains(document.activeElement), listShownFor];
  panel.hidden = !Object.hasOwn(layers, query.get("kind"));
  makeWay();
  const mark = document.querySelector("#text mark");
  if (!panel.hidden) {
    fill(query);
    panel.scrollTop = Number(query.get("scrolled"));
    [...found.children].forEach((item, index) => { item.ariaCurrent = String(index) === query.get("item") || null; });
  }
  if (mark && !query.has("place") && (panel.hidden || !coversText.matches)) focusOn((opener = mark));
  else if (!panel.hidden && (!wasOpen || before !== listShownFor || document.activeElement === document.body)) {
    focusOn(found.querySelector("[aria-current] a") ?? panel);
  } else if (panel.hidden && hadFocus) {
    focusOn(opener?.isConnected ? opener : byId(query.get("place")?.split(":")[0]) ?? byId("title"));
  }
}

linkHandlers.passages = (query, link) => {
  opener = link;
  go({ ...CLOSED, ...Object.fromEntries(query) });
};
linkHandlers.read = (query, link) => {
  if (found.contains(link)) amend({ item: [...found.children].indexOf(link.parentNode) });
  go({ ...(coversText.matches && CLOSED), ...Object.fromEntries(query), top: null, place: null });
};
morePassages.onclick = () => {
  const first = found.children.length;
  savePlace();
  amend({ listed: first + PASSAGES_AT_ONCE });
  fill(address());
  panel.scrollTop = Number(address().get("scrolled"));
  focusOn(found.children[first].querySelector("a"));
};
byId("close").onclick = () => go(CLOSED);
addEventListener("keydown", (key) => key.key === "Escape" && !panel.hidden && !key.target.closest("dialog") && go(CLOSED));
coversText.onchange = makeWay;
views.push(showPassages);

// A figure's marks are mere shapes, so each is named for where it leads.
for (const link of document.querySelectorAll("svg a")) {
  const query = queryOf(hrefOf(link));
  const title = document.createElementNS(link.namespaceURI, "title");
  title.textContent = link.ariaLabel = [`${kindOf(query)}s`, ...conditionsOf(query)].join(" · ");
  link.prepend(title);
}
