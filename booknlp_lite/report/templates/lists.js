// Sorting, searching and filtering for each `.list`. A browser chokes on 100,000 table rows, so they wait as
// lines of markup, which the template has escaped, and only those in view become elements.
const ESCAPED = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#34;": '"', "&#39;": "'" };
const textOf = (markup) => markup.replace(/<[^>]*>/g, " ").replace(/&(?:amp|lt|gt|#34|#39);/g, (code) => ESCAPED[code]).trim();
const collator = new Intl.Collator(undefined, { numeric: true });

// Without case or accents, and each after a space, so that " man" is found in neither "woman" nor "romance".
const wordsOf = (text) =>
  (text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? []).map((word) => ` ${word}`);

function hasWords(asked) {
  const wanted = wordsOf(asked);
  return (words) => wanted.every((word) => words.includes(word));
}

// "1850", "1850-1899", ">1850" or "<=20", of the number as it is shown. Null if it is none of these.
function inRange(asked) {
  const [, sign, first, last] = asked.replace(/[,%\s]/g, "").match(/^([<>]=?)?([\d.]+)(?:(?:-|–|to)([\d.]+))?$/) ?? [];
  if (first === undefined) return null;
  const tests = { "<": (n) => n < first, "<=": (n) => n <= first, ">": (n) => n > first, ">=": (n) => n >= first };
  return tests[sign] ?? ((n) => first <= n && n <= (last ?? first));
}

class Row {
  constructor(markup) { this.markup = markup; }
  get cells() { return (this.split ??= this.markup.split("</td>")); }
  get words() { return (this.found ??= this.cells.map((cell) => wordsOf(textOf(cell)).join(""))); }
  number(column) { return parseFloat(textOf(this.cells[column]).replaceAll(",", "")); }
  key(column) { return this.cells[column].match(/data-value="([^"]*)"/)?.[1] ?? textOf(this.cells[column]); }
}

for (const list of document.querySelectorAll(".list")) {
  const rows = list.querySelector("script").textContent.split("<tr>").slice(1).map((markup) => new Row(markup));
  const headings = [...list.querySelectorAll("th")];
  const inputs = [...list.querySelectorAll("input")];
  const [body, more] = [list.querySelector("tbody"), list.querySelector(".more")];
  const step = Number(list.dataset.step);
  const isNumber = (column) => headings[column].classList.contains("number");
  const named = (name) => `${list.id}.${name}`;
  let shownFor;

  function filtered(input, found) {
    const column = input.dataset.column;
    const isRange = column !== undefined && isNumber(column);
    const test = isRange ? inRange(input.value) : hasWords(input.value);
    input.ariaInvalid = Boolean(input.value.trim()) && !test;
    if (!input.value.trim()) return found;
    if (isRange) return test ? found.filter((row) => test(row.number(column))) : [];
    return found.filter((row) => test(column === undefined ? row.words.join("") : row.words[column]));
  }

  function sorted(found, column, isDescending) {
    const keyed = found.map((row) => [row.key(column), row]);
    keyed.sort(([a], [b]) => {
      if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last either way.
      return (isNumber(column) ? a - b : collator.compare(a, b)) * (isDescending ? -1 : 1);
    });
    return keyed.map(([, row]) => row);
  }

  function show(query) {
    const state = JSON.stringify([...query].filter(([name]) => name.startsWith(named(""))));
    if (state === shownFor) return; // Drawing the rows again would lose the focus.
    shownFor = state;
    let found = rows;
    for (const input of inputs) {
      input.value = query.get(named(input.name)) ?? "";
      if (input.value && input.dataset.column) input.closest("details").open = true;
      found = filtered(input, found);
    }
    const [column, order] = query.get(named("sort"))?.split("-") ?? [];
    headings.forEach((heading, index) => { heading.ariaSort = String(index) === column ? order : null; });
    if (headings[column]) found = sorted(found, column, order === "descending");
    const shown = found.slice(0, Number(query.get(named("rows")) ?? step));
    body.innerHTML = shown.map((row) => `<tr>${row.markup}`).join("");
    for (const row of body.rows) oneStop(row);
    list.dispatchEvent(new Event("drawn"));
    list.querySelector("output").value = [shown, found].map(({ length }) => length.toLocaleString("en")).join(" of ");
    more.hidden = shown.length === found.length;
  }

  function set(name, value) {
    amend({ [named(name)]: value });
    show(address());
    savePlace();
  }

  headings.forEach((heading, column) => {
    heading.querySelector("button").onclick = () => {
      const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber(column);
      set("sort", `${column}-${isDescending ? "descending" : "ascending"}`);
    };
  });
  for (const input of inputs) input.oninput = () => set(input.name, input.value);
  more.onclick = () => {
    const first = body.rows.length;
    set("rows", first + step * 4);
    focusOn(body.rows[first].querySelector("[tabindex='0']") ?? body.rows[first]);
  };
  views.push(show);
}
