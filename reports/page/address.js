// All that a reader chooses is in the address, after the #, so a link, Back and a reload all give the same view.

let typing = false;

// `sentence` is the id that the list starts at.
function address(sentence) {
  const state = new URLSearchParams();
  const chosen = (id) => field(id).selectedOptions[0].textContent;
  state.set("table", chosen("comparison"));
  state.set("metric", chosen("metric"));
  if (field("order").value === "beats") ["a", "b"].forEach((id) => state.set(id, chosen(id)));
  if (field("search").value) state.set("search", field("search").value);
  if (field("intervals").checked) state.set("intervals", "1");
  if (boxes().some((box) => !box.checked)) {
    const names = boxes().filter((box) => box.checked).map((box) => box.value);
    (names.length ? names : [""]).forEach((name) => state.append("system", name));
  }
  tables.forEach((table, place) => {
    const heading = table.querySelector("[aria-sort]");
    if (heading) state.append("sort", `${place}.${heading.cellIndex}.${heading.getAttribute("aria-sort")}`);
  });
  if (sentence !== undefined) state.set("sentence", sentence);
  return state;
}

function fill(id, labels, wanted, fallback = 0) {
  field(id).replaceChildren(...labels.map((label, place) => new Option(label, place)));
  field(id).selectedIndex = labels.includes(wanted) ? labels.indexOf(wanted) : Math.min(fallback, labels.length - 1);
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  fill("comparison", data.comparisons.map((comparison) => comparison.title), state.get("table"));
  const { comparison } = view();
  const names = comparison.systems.map((system) => system.name);
  fill("metric", comparison.metrics.map((metric) => metric.label), state.get("metric"));
  fill("a", names, state.get("a"));
  fill("b", names, state.get("b"), 1);
  field("order").value = names.includes(state.get("a")) && names.includes(state.get("b")) ? "beats" : "corpus";
  field("search").value = state.get("search") ?? "";
  field("intervals").checked = state.has("intervals");
  const shown = state.getAll("system").filter((name) => !name || names.includes(name));
  const box = (name) => Object.assign(element("input"), { type: "checkbox", value: name, checked: !shown.length || shown.includes(name) });
  field("systems").lastElementChild.replaceChildren(...names.map((name) => element("label", "", box(name), element("span", "", ...breakable(name)))));
  const sorts = new Map(state.getAll("sort").map((sort) => sort.split(".")).map(([place, ...rest]) => [place, rest]));
  tables.forEach((table, place) => sortTable(table, ...(sorts.get(String(place)) ?? [])));
  typing = false;
  search(state.get("sentence"));
  return state;
}

// A run of keystrokes in the search box is one step of the history.
function record(typed = false) {
  const first = start ? view().sentences[matches[start]].id : undefined;
  try {
    history[typed && typing ? "replaceState" : "pushState"](null, "", `#${address(first)}`);
  } catch {
    // A browser may limit how often the address changes. The view still follows the controls.
  }
  typing = typed;
}

function turn(step) {
  if (start + step >= matches.length || (step < 0 && !start)) return;
  start = Math.max(0, start + step);
  show();
  record();
  if (field("controls").getBoundingClientRect().bottom < 0) field("controls").scrollIntoView();
}

for (const table of tables) {
  for (const heading of headingsOf(table)) {
    heading.firstElementChild.addEventListener("click", () => {
      const previous = heading.getAttribute("aria-sort");
      const ascending = previous ? previous === "descending" : heading.classList.contains("words");
      sortTable(table, heading.cellIndex, ascending ? "ascending" : "descending");
      show();
      record();
    });
  }
}
field("intervals").addEventListener("change", () => (show(), record()));
field("controls").addEventListener("submit", (event) => event.preventDefault());
field("search").addEventListener("input", () => (search(), record(true)));
field("controls").addEventListener("change", ({ target }) => {
  if (target.id === "search") return;
  if (target.id === "a" || target.id === "b") field("order").value = "beats";
  if (target.id === "comparison") start = 0;
  else if (target.type === "checkbox") show();
  else search();
  record();
  if (target.id === "comparison") restore();
});
field("previous").addEventListener("click", () => turn(-PAGE_SIZE));
field("next").addEventListener("click", () => turn(PAGE_SIZE));
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    Object.assign(field(link.hash.slice(1)), { tabIndex: -1 }).focus({ preventScroll: true });
    field(link.hash.slice(1)).scrollIntoView();
  });
}
window.addEventListener("popstate", () => {
  const inList = field("list").contains(document.activeElement);
  field("enlarged").close();
  restore();
  if (inList) field("list").querySelector("a")?.focus();
});

field("comparison").parentElement.hidden = data.comparisons.length < 2;
const opened = restore();
if (["search", "sentence", "a", "system"].some((key) => opened.has(key))) field("sentences").scrollIntoView();
