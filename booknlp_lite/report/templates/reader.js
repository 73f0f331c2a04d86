// The text, a section at a time. In the address, `token` and `end` bound the passage to mark; with `top`,
// `token` only names the section. `follow` is a character to highlight, and `hide` lists layers.
// With `correct`, a speaker or a mention leads to the form that corrects it.
const isCorrecting = () => "editing" in book && address().has("correct");
const layerBoxes = [...document.querySelectorAll("[data-layer]")];
let textShownFor;

// For each token of the section, the row that covers it. Of nested mentions, the inner comes later and wins.
function cover(layer, start, end) {
  const rows = new Array(end - start);
  for (const row of layer) {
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

// Someone whom the tables lack has no passages to lead to.
function attribution(row, className, ...content) {
  const [who] = draft.shown(row).who;
  const place = `kind=${row.layer}&token=${row.start}&end=${row.end}`;
  const href = isCorrecting() ? `#correct?${place}` : Number.isInteger(who) && `#passages?kind=${row.layer}&who=${who}`;
  const made = element(href ? "a" : "span", { className: className + doubt(row), href, title: credit(row) }, ...content);
  made.dataset.key = place;
  return made;
}

const MARKS = {
  quotes: (row, content) => {
    const speaker = attribution(row, "speaker", speakerOf(row));
    return element("span", { className: "quote" + doubt(row) }, speaker, ...content);
  },
  sought: (row, content) => element("mark", {}, ...content),
  mentions: (row, content) => {
    const { who } = draft.shown(row);
    return attribution(row, "mention" + (!who.length ? " no-one" : String(who) === byId("follow").value ? " followed" : ""), ...content);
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

function showSection(index, sought) {
  const { start, end } = book.sections[index];
  const mentions = layers.mentions.filter((row) => start < row.end && row.start < end && (isCorrecting() || draft.shown(row).who.length));
  const covers = Object.keys(MARKS).map((kind) => [kind, cover({ ...layers, mentions, sought }[kind], start, end)]);
  const starts = book.paragraphs.filter((token) => token >= start && token < end);
  byId("text").replaceChildren(...starts.map((first, i) => {
    const last = starts[i + 1] ?? end;
    const className = sought.some((row) => first <= row.start && row.start < last) ? "sought" : "";
    return element("p", { id: `t${first}`, className }, ...marked(first, last, covers));
  }));
  oneStop(byId("text"));
  byId("section").selectedIndex = index;
  for (const button of document.querySelectorAll("[data-turn]")) {
    // Not `disabled`, which would drop the focus at the last chapter.
    button.ariaDisabled = !book.sections[index + Number(button.dataset.turn)];
  }
}

function showText(query) {
  const token = Number(query.get("token"));
  const isSought = query.has("token") && !query.has("top");
  const sought = isSought ? [{ start: token, end: Number(query.get("end") ?? token + 1) }] : [];
  byId("follow").value = query.get("follow") ?? "";
  for (const box of layerBoxes) {
    box.checked = !query.get("hide")?.includes(box.dataset.layer);
    byId("text").classList.toggle(`shows-${box.dataset.layer}`, box.checked);
  }
  const state = JSON.stringify([token, sought, query.get("follow"), isCorrecting(), nRedraws]);
  if (state !== textShownFor) showSection(sectionOf(token), sought);
  textShownFor = state;
  return query.has("token") && (document.querySelector("#text mark") ?? byId("reader"));
}

function turnTo(index) {
  if (book.sections[index]) go({ token: book.sections[index].start, end: null, top: 1, place: "reader" });
}

function restyle(changes) {
  amend(changes);
  showText(address());
}

byId("section").append(...book.sections.map(({ title }) => new Option(title)));
byId("section").onchange = (change) => turnTo(change.target.selectedIndex);
for (const button of document.querySelectorAll("[data-turn]")) {
  button.onclick = () => {
    turnTo(byId("section").selectedIndex + Number(button.dataset.turn));
    // The page returns to the head of the text, and the buttons at its foot would be left behind.
    if (button.ariaDisabled !== "true") focusOn(document.querySelector(`[data-turn="${button.dataset.turn}"]`));
  };
}
book.cast.forEach((person, id) => person.is_listed && byId("follow").append(new Option(person.name, id)));
byId("follow").onchange = (change) => restyle({ follow: change.target.value });
for (const box of layerBoxes) {
  box.onchange = () => restyle({ hide: layerBoxes.filter((box) => !box.checked).map((box) => box.dataset.layer).join() });
}
views.push(showText);
