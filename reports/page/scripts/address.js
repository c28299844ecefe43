// All that a reader chooses is in the address, after the #, so a link, Back and a reload all give the same view.
// An entry of the history that has no state is one that the reader has just opened, pasted or clicked.

let typing = false;

// `sentence` is the id that the list starts at.
function address(sentence) {
  const state = new URLSearchParams();
  const label = (id) => field(id).selectedOptions[0].textContent;
  state.set("table", label("comparison"));
  state.set("metric", label("metric"));
  if (field("order").value === "beats") ["a", "b"].forEach((id) => state.set(id, label(id)));
  if (field("search").value) state.set("search", field("search").value);
  if (field("intervals").checked) state.set("intervals", "1");
  if (field("slice").value !== data.choice.slice) state.set("slice", field("slice").value);
  if (!isPreset("first")) {
    const preset = ["all", "none"].find(isPreset);
    if (preset) state.set("systems", preset);
    else chosen.forEach((name) => state.append("system", name));
  }
  tables.forEach(({ sort }, place) => sort && state.append("sort", `${place}.${sort.place}.${sort.direction}`));
  if (sentence !== undefined) state.set("sentence", sentence);
  return state;
}

function fill(id, labels, wanted) {
  field(id).replaceChildren(...labels.map((label, place) => new Option(label, place)));
  field(id).selectedIndex = Math.max(0, labels.indexOf(wanted));
}

function tell(complaints) {
  const parts = [element("span", "", complaints.join(" ")), button("Close", () => tell([]))];
  field("notice").replaceChildren(...(complaints.length ? parts : []));
}

function restoreSorts(sorts, complaints) {
  for (const table of tables) table.sort = null;
  for (const sort of sorts) {
    const [, number, place, direction] = sort.match(/^(\d+)\.(\d+)\.(ascending|descending)$/) ?? [];
    const table = tables[Number(number)];
    if (table && place <= table.columns.length) table.sort = { place: Number(place), direction };
    else complaints.push(`The link's sort “${sort}” fits no column and direction; click a heading to sort.`);
  }
}

// What a link names that this page does not have is left at its default, and the reader is told.
function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  const complaints = [];
  const known = (key, kind, names, where = "This page") => {
    const given = state.getAll(key);
    complaints.push(...given.filter((name) => !names.includes(name)).map((name) => `${where} has no ${kind} “${name}”.`));
    return given.filter((name) => names.includes(name));
  };
  const id = state.get("sentence");
  const holders = data.comparisons.filter(({ corpus }) => id === null || data.corpora[corpus].some((sentence) => sentence.id === id));
  const holder = holders.find(({ systems }) => systems.some(({ name }) => OWN.has(name))) ?? holders[0];
  const titles = data.comparisons.map((comparison) => comparison.title);
  fill("comparison", titles, known("table", "table", titles)[0] ?? holder?.title);
  const { comparison, sentences } = view();
  const where = `The table “${comparison.title}”`;

  const systems = known("system", "system", [...PRESETS.all, ""]);
  choose(systems.length ? systems.filter(Boolean) : PRESETS[known("systems", "choice of systems", ["all", "none"])[0] ?? "first"]);
  const [names, metrics] = [namesOf(comparison.systems), comparison.metrics.map((metric) => metric.label)];
  fill("metric", metrics, known("metric", "metric", metrics, where)[0]);
  const pair = ["a", "b"].map((key) => known(key, "system", names, where)[0]);
  const likely = [...new Set([...PRESETS.first, ...names])].filter((name) => names.includes(name));
  ["a", "b"].forEach((key, place) => fill(key, names, pair[place] ?? likely[place]));
  field("order").value = pair.every(Boolean) ? "beats" : "corpus";
  field("search").value = state.get("search") ?? "";
  field("intervals").checked = state.has("intervals");
  field("slice").value = known("slice", "slice", [...data.choice.slices, ""])[0] ?? data.choice.slice;
  restoreSorts(state.getAll("sort"), complaints);
  const [plot] = known("plot", "plot", figures.map((_, place) => String(place + 1)));

  typing = false;
  showAll(id);
  if (plot) enlarge(plot - 1);
  else field("enlarged").close();
  if (id !== null && firstSentence() !== id) {
    const exists = sentences.some((sentence) => sentence.id === id);
    complaints.push(exists ? `The link's search or order leaves out the sentence “${id}”.` : `${where} has no sentence with the id “${id}”.`);
  }
  tell(complaints);
  if (history.state) return;
  write("replaceState", location.href);
  if (["search", "sentence", "a"].some((key) => state.has(key))) {
    measureBar();
    field(id === firstSentence() ? "results" : "sentences").scrollIntoView();
  }
}

function showTables() {
  tables.forEach(showTable);
  holdHeadings();
}

function showAll(sentence) {
  showTables();
  search(sentence);
  showPlots();
}

function write(method, target, state = {}) {
  try {
    history[method](state, "", target);
  } catch {
    // A browser may limit how often the address changes. The view still follows the controls.
  }
}

const here = () => address(start ? firstSentence() : undefined);

// A run of keystrokes in the search box is one step of the history.
function record(typed = false) {
  write(typed && typing ? "replaceState" : "pushState", `#${here()}`);
  tell([]);
  typing = typed;
}

function turn(step) {
  if (start + step >= matches.length || (step < 0 && !start)) return;
  start = Math.max(0, start + step);
  show();
  record();
  if (field("results").getBoundingClientRect().top < field("bar").offsetHeight) field("results").scrollIntoView();
}

// The tables above may grow or shrink by pages, so the section that the reader is in is held in place.
function rechoose(names) {
  const section = [...document.querySelectorAll("main > section")].findLast((each) => each.getBoundingClientRect().top < innerHeight / 2);
  const before = section?.getBoundingClientRect().top;
  choose(names);
  showAll(start ? firstSentence() : undefined);
  if (section) scrollBy(0, section.getBoundingClientRect().top - before);
  record();
}

function measureBar() {
  document.documentElement.style.setProperty("--bar", `${field("bar").offsetHeight}px`);
}

field("groups").addEventListener("change", () => rechoose(boxes.filter((box) => box.checked).map((box) => box.value)));
for (const [id, names] of Object.entries(PRESETS)) field(id).addEventListener("click", () => rechoose(names));
for (const table of tables) {
  headingsOf(table.node).forEach((heading, place) => {
    heading.firstElementChild.addEventListener("click", () => {
      table.sort = nextSort(table, place);
      showTable(table);
      holdHeadings();
      show();
      record();
    });
  });
}
for (const id of ["intervals", "slice"]) field(id).addEventListener("change", () => (showTables(), show(), record()));
field("controls").addEventListener("submit", (event) => event.preventDefault());
field("search").addEventListener("input", () => (search(), record(true)));
field("controls").addEventListener("change", ({ target }) => {
  if (target.id === "search") return;
  if (target.id === "a" || target.id === "b") field("order").value = "beats";
  if (target.id !== "comparison") return search(), record();
  // Another table may lack the metric or the pair, which is no fault of a link.
  start = 0;
  record();
  restore();
  tell([]);
  write("replaceState", `#${here()}`);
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

// Enlarging a plot is a step of the history, so that Back closes it. Closing it takes that step back.
figures.forEach((figure, place) => {
  const open = () => {
    write("pushState", `#${here()}&plot=${place + 1}`, { enlarged: true });
    enlarge(place);
  };
  if (data.plots[place].picture) figure.firstElementChild.addEventListener("click", open);
  figure.append(element("p", "actions", button("Enlarge", open), saver(place)));
});
field("enlarged").addEventListener("close", () => {
  if (field("enlarged").open || !new URLSearchParams(location.hash.slice(1)).has("plot")) return;
  if (history.state?.enlarged) history.back();
  else write("replaceState", `#${here()}`);
});
window.addEventListener("popstate", () => {
  const inList = field("list").contains(document.activeElement);
  restore();
  if (inList) field("list").querySelector("a")?.focus({ preventScroll: true });
});

new ResizeObserver(measureBar).observe(field("bar"));
field("slice").append(...data.choice.slices.map((name) => new Option(name)), new Option("side by side", ""));
field("slice").parentElement.hidden = data.choice.slices.length < 2;
field("comparison").parentElement.hidden = data.comparisons.length < 2;
field("systems").hidden = false;
restore();
