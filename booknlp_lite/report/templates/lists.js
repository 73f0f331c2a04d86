// Sorting and searching for each `.list`. A browser chokes on 100,000 table rows, so they wait as lines of
// markup, which the template has escaped, and only those in view become elements.
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };
const withoutTags = (markup) => markup.replace(/<[^>]*>/g, " ").trim();

for (const list of document.querySelectorAll(".list")) {
  let rows = list.querySelector("script").textContent.split("<tr>").slice(1);
  const search = list.querySelector("input");
  const more = list.querySelector(".more");
  const step = Number(list.dataset.step);
  const collator = new Intl.Collator(undefined, { numeric: true });
  let limit = step;

  function show() {
    const wanted = search.value.trim().toLowerCase().replace(/[&<>"']/g, (mark) => ESCAPES[mark]);
    const found = wanted ? rows.filter((row) => withoutTags(row).toLowerCase().includes(wanted)) : rows;
    const shown = found.slice(0, limit);
    list.querySelector("tbody").innerHTML = shown.map((row) => `<tr>${row}`).join("");
    list.querySelector("output").value = `${shown.length} of ${found.length.toLocaleString("en")}`;
    more.hidden = found.length <= limit;
  }

  function sortBy(heading) {
    const isNumber = heading.classList.contains("number");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const keyed = rows.map((row) => {
      const cell = row.split("</td>")[heading.cellIndex];
      return [cell.match(/data-value="([^"]*)"/)?.[1] ?? withoutTags(cell), row];
    });
    keyed.sort(([a], [b]) => {
      if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last either way.
      return (isNumber ? a - b : collator.compare(a, b)) * (descending ? -1 : 1);
    });
    rows = keyed.map(([, row]) => row);
    show();
  }

  for (const button of list.querySelectorAll("th button")) button.onclick = () => sortBy(button.parentNode);
  search.oninput = show;
  more.onclick = () => { limit += step * 4; show(); };
  show();
}
