// All that a reader chooses is in the address, after the #, so a link, Back and a reload all give the same view.
// An entry of the history that has no state is one that the reader has just opened, pasted or clicked.

let typing = false;

// The address of what is shown. `sentence` is the id that the list starts at.
function address(sentence) {
  const state = new URLSearchParams();
  const label = (id) => byId(id).selectedOptions[0].textContent;
  state.set("table", label("comparison"));
  state.set("metric", label("metric"));
  if (byId("order").value === "beats") ["a", "b"].forEach((id) => state.set(id, label(id)));
  if (byId("search").value) state.set("search", byId("search").value);
  if (byId("intervals").checked) state.set("intervals", "1");
  if (byId("slice").value !== data.choice.slice) state.set("slice", byId("slice").value);
  if (!isPreset("first")) {
    const preset = ["all", "none"].find(isPreset);
    if (preset) state.set("systems", preset);
    else chosen.forEach((name) => state.append("system", name));
  }
  tables.forEach(({ sort }, place) => sort && state.append("sort", `${place}.${sort.place}.${sort.direction}`));
  if (sentence !== undefined) state.set("sentence", sentence);
  return state;
}

function fillSelect(id, labels, wanted) {
  byId(id).replaceChildren(...labels.map((label, place) => new Option(label, place)));
  byId(id).selectedIndex = Math.max(0, labels.indexOf(wanted));
}

function showNotice(complaints) {
  const parts = [element("span", "", complaints.join(" ")), button("Close", () => showNotice([]))];
  byId("notice").replaceChildren(...(complaints.length ? parts : []));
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

// Show what the address says. What a link names that this page does not have is left at its default, and the reader is told.
function showAddress() {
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
  fillSelect("comparison", titles, known("table", "table", titles)[0] ?? holder?.title);
  const { comparison, sentences } = sentenceSettings();
  const where = `The table “${comparison.title}”`;

  const systems = known("system", "system", [...PRESETS.all, ""]);
  choose(systems.length ? systems.filter(Boolean) : PRESETS[known("systems", "choice of systems", ["all", "none"])[0] ?? "first"]);
  const [names, metrics] = [namesOf(comparison.systems), comparison.metrics.map((metric) => metric.label)];
  fillSelect("metric", metrics, known("metric", "metric", metrics, where)[0]);
  const pair = ["a", "b"].map((key) => known(key, "system", names, where)[0]);
  const likely = [...new Set([...PRESETS.first, ...names])].filter((name) => names.includes(name));
  ["a", "b"].forEach((key, place) => fillSelect(key, names, pair[place] ?? likely[place]));
  byId("order").value = pair.every(Boolean) ? "beats" : "corpus";
  byId("search").value = state.get("search") ?? "";
  byId("intervals").checked = state.has("intervals");
  byId("slice").value = known("slice", "slice", [...data.choice.slices, ""])[0] ?? data.choice.slice;
  restoreSorts(state.getAll("sort"), complaints);
  const [plot] = known("plot", "plot", figures.map((_, place) => String(place + 1)));

  typing = false;
  showAll(id);
  if (plot) enlarge(plot - 1);
  else byId("enlarged").close();
  if (id !== null && firstSentence() !== id) {
    const exists = sentences.some((sentence) => sentence.id === id);
    complaints.push(exists ? `The link's search or order leaves out the sentence “${id}”.` : `${where} has no sentence with the id “${id}”.`);
  }
  showNotice(complaints);
  if (history.state) return;
  writeHistory("replaceState", location.href);
  if (["search", "sentence", "a"].some((key) => state.has(key))) {
    measureBar();
    byId(id === firstSentence() ? "results" : "sentences").scrollIntoView();
  }
}

function measureBar() {
  document.documentElement.style.setProperty("--bar", `${byId("bar").offsetHeight}px`);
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

function writeHistory(method, target, state = {}) {
  try {
    history[method](state, "", target);
  } catch {
    // A browser may limit how often the address changes. The view still follows the controls.
  }
}

const currentAddress = () => address(start ? firstSentence() : undefined);

// Add what is shown to the history. A run of keystrokes in the search box is one step.
function recordStep(typed = false) {
  writeHistory(typed && typing ? "replaceState" : "pushState", `#${currentAddress()}`);
  showNotice([]);
  typing = typed;
}
