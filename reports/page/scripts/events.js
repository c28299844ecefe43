// What each control does, and the page's start. This script is the last.

function turnPage(step) {
  if (start + step >= matches.length || (step < 0 && !start)) return;
  start = Math.max(0, start + step);
  showSentences();
  recordStep();
  if (byId("results").getBoundingClientRect().top < byId("bar").offsetHeight) byId("results").scrollIntoView();
}

// Show another choice of systems. The tables above may grow or shrink by pages, so the section that the reader is in is held in place.
function showChoice(names) {
  const section = [...document.querySelectorAll("main > section")].findLast((each) => each.getBoundingClientRect().top < innerHeight / 2);
  const before = section?.getBoundingClientRect().top;
  choose(names);
  showAll(start ? firstSentence() : undefined);
  if (section) scrollBy(0, section.getBoundingClientRect().top - before);
  recordStep();
}

byId("groups").addEventListener("change", () => showChoice(boxes.filter((box) => box.checked).map((box) => box.value)));
for (const [id, names] of Object.entries(PRESETS)) byId(id).addEventListener("click", () => showChoice(names));
for (const table of tables) {
  headingsOf(table.node).forEach((heading, place) => {
    heading.firstElementChild.addEventListener("click", () => {
      table.sort = nextSort(table, place);
      showTable(table);
      holdHeadings();
      showSentences();
      recordStep();
    });
  });
}
for (const id of ["intervals", "slice"]) byId(id).addEventListener("change", () => (showTables(), showSentences(), recordStep()));
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("search").addEventListener("input", () => (search(), recordStep(true)));
byId("controls").addEventListener("change", ({ target }) => {
  if (target.id === "search") return;
  if (target.id === "a" || target.id === "b") byId("order").value = "beats";
  if (target.id !== "comparison") return search(), recordStep();
  // Another table may lack the metric or the pair, which is no fault of a link.
  start = 0;
  recordStep();
  showAddress();
  showNotice([]);
  writeHistory("replaceState", `#${currentAddress()}`);
});
byId("previous").addEventListener("click", () => turnPage(-PAGE_SIZE));
byId("next").addEventListener("click", () => turnPage(PAGE_SIZE));
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    Object.assign(byId(link.hash.slice(1)), { tabIndex: -1 }).focus({ preventScroll: true });
    byId(link.hash.slice(1)).scrollIntoView();
  });
}

// Enlarging a plot is a step of the history, so that Back closes it. Closing it takes that step back.
figures.forEach((figure, place) => {
  const open = () => {
    writeHistory("pushState", `#${currentAddress()}&plot=${place + 1}`, { enlarged: true });
    enlarge(place);
  };
  if (data.plots[place].picture) figure.firstElementChild.addEventListener("click", open);
  figure.append(element("p", "actions", button("Enlarge", open), saveButton(place)));
});
byId("enlarged").addEventListener("close", () => {
  if (byId("enlarged").open || !new URLSearchParams(location.hash.slice(1)).has("plot")) return;
  if (history.state?.enlarged) history.back();
  else writeHistory("replaceState", `#${currentAddress()}`);
});
window.addEventListener("popstate", () => {
  const inList = byId("list").contains(document.activeElement);
  showAddress();
  if (inList) byId("list").querySelector("a")?.focus({ preventScroll: true });
});

// The panel of systems closes when a click or the focus goes elsewhere. Esc closes all that is open.
for (const name of ["click", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    if (!byId("systems").contains(target)) byId("systems").open = false;
  });
}
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  if (byId("systems").contains(target)) byId("systems").firstElementChild.focus();
  byId("systems").open = false;
  showNotice([]);
  hideTips();
});
window.addEventListener("scroll", hideTips, true);

new ResizeObserver(measureBar).observe(byId("bar"));
byId("slice").append(...data.choice.slices.map((name) => new Option(name)), new Option("side by side", ""));
byId("slice").parentElement.hidden = data.choice.slices.length < 2;
byId("comparison").parentElement.hidden = data.comparisons.length < 2;
byId("systems").hidden = false;
showAddress();
