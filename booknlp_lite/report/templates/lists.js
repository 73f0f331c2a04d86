// Sorting and searching for each `.list`. Only the first rows are laid out, so a long list stays quick.
for (const list of document.querySelectorAll(".list")) {
  const rows = [...list.querySelector("tbody").rows];
  const search = list.querySelector("input");
  const more = list.querySelector(".more");
  const step = Number(list.dataset.step);
  const collator = new Intl.Collator(undefined, { numeric: true });
  let limit = step;
  let shown = rows.slice(0, step);

  function show() {
    const wanted = search.value.trim().toLowerCase();
    const found = wanted ? rows.filter((row) => row.textContent.toLowerCase().includes(wanted)) : rows;
    for (const row of shown) row.hidden = true;
    shown = found.slice(0, limit);
    for (const row of shown) row.hidden = false;
    list.querySelector("tbody").prepend(...shown);
    list.querySelector("output").value = `${shown.length} of ${found.length}`;
    more.hidden = found.length <= limit;
  }

  function sortBy(heading) {
    const isNumber = heading.classList.contains("number");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const keys = new Map(rows.map((row) => {
      const cell = row.cells[heading.cellIndex];
      return [row, cell.dataset.value ?? cell.textContent.trim()];
    }));
    rows.sort((first, second) => {
      const [a, b] = [keys.get(first), keys.get(second)];
      if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last either way.
      return (isNumber ? a - b : collator.compare(a, b)) * (descending ? -1 : 1);
    });
    show();
  }

  for (const button of list.querySelectorAll("th button")) button.onclick = () => sortBy(button.parentNode);
  search.oninput = show;
  more.onclick = () => { limit += step * 4; show(); };
  show();
}
