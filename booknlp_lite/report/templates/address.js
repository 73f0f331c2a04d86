// All that a page shows follows from its address, so that Back, a reload and a bookmark each restore it:
//   #view?token=120&end=131&place=t118:0.25&cast-list.search=hare
// Each script adds a function to `views`, which makes its part of the page agree with the address.
const byId = (id) => document.getElementById(id);
const views = [];
const linkHandlers = {}; // By the word before a link's "?".
const SAVE_AFTER_MS = 100; // Browsers refuse a flood of changes to the address.

const queryOf = (hash) => new URLSearchParams(hash.split("?")[1]);
const hrefOf = (link) => link.getAttribute("href") ?? link.getAttribute("xlink:href");
const address = () => queryOf(location.hash);

// A change to null or "" drops that name.
function changed(changes) {
  const query = address();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") query.delete(name);
    else query.set(name, value);
  }
  return `#${query.has("kind") ? "passages" : "view"}?${query}`;
}

let followed; // The address that the page agrees with. It lags behind Back by a moment.

function amend(changes) {
  history.replaceState(null, "", changed(changes));
  followed = location.hash;
}

// A step that Back undoes.
function go(changes) {
  savePlace();
  if (changed(changes) === location.hash) followAddress();
  else location.hash = changed(changes);
}

// A place is a heading or paragraph and a fraction of the way to the next, so it holds at any width.
const landmarks = () => [...document.querySelectorAll("h1[id], main h2[id], #text p, footer[id]")];
const topOf = (landmark) => landmark.getBoundingClientRect().top;
const spanOf = (all, index) => (all[index + 1] ? topOf(all[index + 1]) - topOf(all[index]) : 1);
let saving;

function savePlace() {
  clearTimeout(saving);
  if (location.hash !== followed) return; // This place belongs to the address before.
  const all = landmarks();
  const index = all.findLastIndex((landmark) => topOf(landmark) <= 1);
  const place = index < 0 ? "start" : `${all[index].id}:${(-topOf(all[index]) / spanOf(all, index)).toFixed(4)}`;
  amend({ place, scrolled: Math.round(byId("passages")?.scrollTop ?? 0) || null });
}

function restorePlace(place) {
  const [id, fraction = 0] = place.split(":");
  const all = landmarks();
  const index = all.indexOf(byId(id));
  if (index < 0) scrollTo(0, 0);
  else scrollBy(0, topOf(all[index]) + fraction * spanOf(all, index));
}

function focusOn(target) {
  if (!target.matches("a, button, [tabindex]")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function followAddress() {
  clearTimeout(saving);
  followed = location.hash;
  const query = address();
  const targets = views.map((view) => view(query)); // What to scroll to, if the address has no place.
  const target = targets.find(Boolean);
  if (query.has("place") || !target) restorePlace(query.get("place") ?? location.hash.slice(1));
  else scrollBy(0, target.getClientRects()[0].top - (target.matches("mark") ? innerHeight / 4 : 0));
}

function start() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", followAddress);
  const saveSoon = () => { clearTimeout(saving); saving = setTimeout(savePlace, SAVE_AFTER_MS); };
  addEventListener("scroll", saveSoon, { capture: true, passive: true });
  addEventListener("click", (click) => {
    const link = click.target.closest("a");
    if (!link || link.download || click.ctrlKey || click.metaKey || click.shiftKey) return;
    const href = hrefOf(link);
    if (!href.startsWith("#")) return savePlace();
    click.preventDefault();
    const name = href.slice(1).split("?")[0];
    if (name in linkHandlers) return linkHandlers[name](queryOf(href), link);
    go({ place: name });
    focusOn(byId(name));
  });
  followAddress();
}
