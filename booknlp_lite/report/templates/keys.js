// A row, a figure or the text may hold hundreds of links. Each is one stop for Tab, and arrows move within it.
const GROUPS = "tr, svg, #text";
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const ROW_STEPS = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" };
const stopsOf = (group) => [...group.querySelectorAll("a, button, summary")];

function oneStop(group, stop = group.querySelector("[data-stop] a") ?? stopsOf(group)[0]) {
  for (const other of stopsOf(group)) other.setAttribute("tabindex", other === stop ? 0 : -1);
}

addEventListener("keydown", (key) => {
  const group = key.target.closest(GROUPS);
  if (!group || key.altKey || key.ctrlKey || key.metaKey || key.shiftKey) return;
  let next;
  if (key.key in STEPS) {
    // From a marked passage, which is no stop itself, the next is whatever follows it.
    const all = [...group.querySelectorAll("a, button, summary, :focus")].filter((stop) => stop.getClientRects().length);
    next = all[all.indexOf(key.target) + STEPS[key.key]];
  } else if (key.key in ROW_STEPS && group.matches("tr")) {
    const row = group[ROW_STEPS[key.key]];
    next = row && (stopsOf(row.cells[key.target.closest("td, th").cellIndex])[0] ?? stopsOf(row)[0]);
  }
  if (!next) return;
  key.preventDefault();
  oneStop(next.closest(GROUPS), next);
  next.focus();
});
for (const group of document.querySelectorAll("thead tr, svg")) oneStop(group);
