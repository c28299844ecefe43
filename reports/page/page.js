"use strict";
// Names and sentences enter the page only as text nodes.

const PAGE_SIZE = 5;
const MERIT = { high: (x) => x, none: (x) => x, low: (x) => -x, zero: (x) => -Math.abs(x) };
const data = JSON.parse(document.getElementById("data").textContent);
const field = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Rows are sorted within their section, so an oracle never heads a table. Blanks go last either way.
function sortTable(heading) {
  const table = heading.closest("table");
  const byWords = heading.classList.contains("words");
  const previous = heading.getAttribute("aria-sort");
  const ascending = previous ? previous === "descending" : byWords;
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const cell = (row) => row.cells[heading.cellIndex];
  const number = (row) => parseFloat(cell(row).dataset.value);
  const sign = ascending ? 1 : -1;
  const compare = byWords
    ? (a, b) => sign * cell(a).textContent.localeCompare(cell(b).textContent)
    : (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
  for (const body of table.tBodies) {
    body.append(...[...body.rows].filter((row) => !row.classList.contains("section")).sort(compare));
  }
}

let matches = [];
let start = 0;

function view() {
  const comparison = data.comparisons[field("comparison").value];
  return {
    comparison,
    sentences: data.corpora[comparison.corpus],
    metric: Number(field("metric").value),
    pair: field("order").value === "beats" && ["a", "b"].map((id) => comparison.systems[field(id).value]),
  };
}

function fill(id, labels, fallback = 0) {
  const select = field(id);
  const before = labels.indexOf(select.selectedOptions[0]?.textContent);
  select.replaceChildren(...labels.map((label, place) => new Option(label, place)));
  select.selectedIndex = before >= 0 ? before : Math.min(fallback, labels.length - 1);
}

function chooseComparison() {
  const { comparison } = view();
  const names = comparison.systems.map((system) => system.name);
  fill("metric", comparison.metrics.map((metric) => metric.label));
  fill("a", names);
  fill("b", names, 1);
}

function search() {
  const { comparison, sentences, metric, pair } = view();
  const terms = field("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = (place) => {
    const rewrites = comparison.systems.map((system) => system.outputs[place].text ?? "");
    const text = [sentences[place].id, ...sentences[place].words, ...rewrites].join(" ").toLowerCase();
    return terms.every((term) => text.includes(term));
  };
  matches = [...sentences.keys()].filter((place) => !terms.length || found(place));
  if (pair) {
    const merit = (system, place) => MERIT[comparison.metrics[metric].best](parseFloat(system.scores[metric][place]));
    const margin = (place) => merit(pair[0], place) - merit(pair[1], place);
    matches = matches.filter((place) => margin(place) > 0).sort((a, b) => margin(b) - margin(a));
  }
  start = 0;
  show();
}

// Neighbours that are alike share one element, so a deleted phrase is struck out in one stroke.
function words(sentence, keep, compared) {
  const runs = [];
  sentence.words.forEach((word, place) => {
    const kept = keep[place] === "1";
    const differs = compared && sentence.references.every((reference) => reference[place] !== keep[place]);
    const last = runs.at(-1);
    if (last?.kept === kept && last.differs === differs) last.text += ` ${word}`;
    else runs.push({ text: word, kept, differs });
  });
  return runs.flatMap(({ text, kept, differs }) => {
    const node = kept ? text : element("del", "", text);
    return [differs ? element("mark", "", node) : node, " "];
  });
}

function line(className, name, score, content) {
  const output = element("span", "output", ...content);
  output.dir = "auto";
  return element("div", `line ${className}`, element("span", "name", ...name), element("span", "score", score), output);
}

function card(place, { comparison, sentences, metric, pair }) {
  const sentence = sentences[place];
  const references = sentence.references.map((keep, number) => {
    const name = sentence.references.length > 1 ? `reference ${number + 1}` : "reference";
    return line("reference", [name], "", words(sentence, keep, false));
  });
  const outputs = (pair || comparison.systems).map((system) => {
    const { keep, text, remark } = system.outputs[place];
    const content = keep === undefined ? [text, " "] : words(sentence, keep, true);
    const remarks = [system.section.toLowerCase(), remark].filter(Boolean).join("; ");
    if (remarks) content.push(element("small", "", `(${remarks})`));
    return line("system", [system.name], system.scores[metric][place].replace("-", "−"), content);
  });
  return element("article", "", element("h3", "", sentence.id), ...references, ...outputs);
}

function show() {
  const current = view();
  const shown = matches.slice(start, start + PAGE_SIZE);
  field("list").replaceChildren(...shown.map((place) => card(place, current)));
  const range = shown.length ? `${start + 1}–${start + shown.length} of ${matches.length} sentences` : "No sentences";
  field("count").textContent = current.pair ? `${range} where ${current.pair[0].name} beats ${current.pair[1].name}` : range;
  // A disabled button would drop the keyboard's focus.
  field("previous").setAttribute("aria-disabled", start === 0);
  field("next").setAttribute("aria-disabled", start + PAGE_SIZE >= matches.length);
}

function turn(step) {
  if (start + step < 0 || start + step >= matches.length) return;
  start += step;
  show();
  if (field("controls").getBoundingClientRect().bottom < 0) field("controls").scrollIntoView();
}

for (const button of document.querySelectorAll("thead button")) {
  button.addEventListener("click", () => sortTable(button.parentElement));
}
field("controls").addEventListener("submit", (event) => event.preventDefault());
field("search").addEventListener("input", search);
for (const select of field("controls").querySelectorAll("select")) {
  select.addEventListener("change", () => {
    if (select.id === "comparison") chooseComparison();
    if (select.id === "a" || select.id === "b") field("order").value = "beats";
    search();
  });
}
field("previous").addEventListener("click", () => turn(-PAGE_SIZE));
field("next").addEventListener("click", () => turn(PAGE_SIZE));

fill("comparison", data.comparisons.map((comparison) => comparison.title));
field("comparison").parentElement.hidden = data.comparisons.length < 2;
chooseComparison();
search();
