// The tables: which rows and columns they show and in what order, their headings, and their printing.

const PRINTED_COLUMNS = 7;
const headingsOf = (node) => [...node.tHead.lastElementChild.cells];

// A table is its data with its elements. `sort` is null, or a heading's place and a direction.
const tables = [...document.querySelectorAll("#tables table")].map((node, place) => ({
  ...data.tables[place],
  node,
  article: node.closest("article"),
  bodies: [...node.tBodies],
  lines: [...node.querySelectorAll("tbody tr:not(.section)")],
  groups: node.tHead.rows.length < 2 ? [] : [...node.tHead.rows[0].cells].slice(1).flatMap((cell) => Array(cell.colSpan).fill(cell)),
  ranking: element("tbody", "ranked"),
  sort: null,
}));

const isWords = (table, place) => headingsOf(table.node)[place].classList.contains("words");

// The sort after a click on a heading: the best first, then the worst first, and then the table's own order.
function nextSort(table, place) {
  const lowFirst = isWords(table, place) || ["low", "zero"].includes(table.columns[place - 1].best);
  const [first, second] = lowFirst ? ["ascending", "descending"] : ["descending", "ascending"];
  const { sort } = shownParts(table);
  if (sort?.place !== place) return { place, direction: first };
  return sort.direction === first ? { place, direction: second } : null;
}

// The rows in a sort's order. Blanks go last either way. Where the nearest to zero is best, the distance from it counts.
function ranked(table, rows, { place, direction }) {
  const cell = (row) => table.lines[row].cells[place];
  const sign = direction === "ascending" ? 1 : -1;
  if (isWords(table, place)) return rows.sort((a, b) => sign * cell(a).textContent.localeCompare(cell(b).textContent));
  const { best, ideal } = table.columns[place - 1];
  const size = best === "zero" ? (value) => Math.abs(value - ideal) : Number;
  const number = (row) => size(parseFloat(cell(row).dataset.value));
  return rows.sort((a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0);
}

// What the reader sees of a table. The screen and the exports both follow it.
function shownParts(table) {
  const view = (table.views[byId("slice").value] ?? table.views[""]).at(byId("intervals").checked ? -1 : 0);
  const columns = view.columns.filter((column) => isShown(table.columns[column].system));
  const rows = view.rows.filter((row) => isShown(table.rows[row].system));
  const sort = table.sort?.place ? shownSort(table, columns) : table.sort;
  const notes = [...table.notes.keys()].filter((note) => !table.notes[note].length || table.notes[note].some((row) => rows.includes(row)));
  return { rows: sort ? ranked(table, rows, sort) : rows, columns, notes, sort, view, omission: omission(table, view, rows) };
}

// The table's sort among the columns that are shown. In another slice, it moves to the column of the same metric.
function shownSort({ sort, columns }, shown) {
  const column = [sort.place - 1, ...shown].find((each) => shown.includes(each) && columns[each].name === columns[sort.place - 1].name);
  return column === undefined ? null : { ...sort, place: column + 1 };
}

// The sentence that says what is hidden. It has only plain words and digits, so each export can take it as it is.
function omission(table, view, rows) {
  const systems = [...new Set(table.columns.map((column) => column.system))].filter(Boolean);
  const [hidden, all, what, unchanged] = systems.length
    ? [systems.filter((name) => !isShown(name)).length, systems.length, "systems", "The other columns, the order and the notes"]
    : [view.rows.length - rows.length, view.rows.length, "rows", "Any bold, marks, tests and notes"];
  if (!hidden) return "";
  return `${hidden} of ${all} ${what} ${hidden > 1 ? "are" : "is"} hidden. ${unchanged} refer to all ${all}.`;
}

function showTable(table) {
  const { rows, columns, notes, sort, view, omission } = shownParts(table);
  const headings = headingsOf(table.node);
  table.lines.forEach((line, row) => (line.hidden = !rows.includes(row)));
  for (const row of sort ? rows : table.rows.keys()) (sort ? table.ranking : table.bodies[table.rows[row].section]).append(table.lines[row]);
  for (const body of [...table.bodies, table.ranking]) body.hidden = !body.querySelector("tr:not(.section, [hidden])");
  for (const column of table.columns.keys()) {
    for (const cell of [headings[column + 1], ...table.lines.map((line) => line.cells[column + 1])]) cell.hidden = !columns.includes(column);
  }
  for (const cell of new Set(table.groups)) {
    const span = columns.filter((column) => table.groups[column] === cell).length;
    Object.assign(cell, { hidden: !span, colSpan: span || 1 });
  }
  for (const heading of headings) heading.removeAttribute("aria-sort");
  if (sort) headings[sort.place].setAttribute("aria-sort", sort.direction);
  table.article.querySelector(".caption").textContent = view.caption;
  table.article.querySelector(".omission").textContent = omission;
  table.article.querySelectorAll(".note").forEach((note, place) => (note.hidden = !notes.includes(place)));
}

// Hold the columns' headings to the top of the window. CSS cannot, since a table scrolls sideways in a box of its own.
function holdHeadings() {
  const drops = tables.map(({ node, article }) => {
    const box = node.getBoundingClientRect();
    const covered = article.firstElementChild.getBoundingClientRect().bottom - box.top;
    return Math.max(0, Math.min(covered - 1, box.height - node.tHead.offsetHeight - 4));
  });
  tables.forEach(({ node }, place) => (node.tHead.style.translate = `0 ${Math.floor(drops[place])}px`));
}

// A wide table as several narrow ones, each with the systems' names, since paper cannot scroll.
function printedParts(table) {
  const { columns } = shownParts(table);
  const parts = [];
  for (let first = 0; first < columns.length; first += PRINTED_COLUMNS) {
    const part = table.node.cloneNode(true);
    const kept = columns.slice(first, first + PRINTED_COLUMNS);
    if (table.groups.length) part.tHead.rows[0].remove();
    headingsOf(part).forEach((cell, place) => {
      cell.replaceChildren(element("small", "group", table.groups[place - 1]?.textContent ?? ""), cell.textContent);
    });
    for (const row of part.rows) [...row.cells].filter((_, place) => place && !kept.includes(place - 1)).forEach((cell) => cell.remove());
    const isEmpty = (row) => ![...row.cells].slice(1).some((cell) => cell.textContent.trim());
    [...part.tBodies].filter((body) => [...body.rows].every(isEmpty)).forEach((body) => body.remove());
    parts.push(element("div", "printed", part));
  }
  return parts;
}

for (const table of tables) {
  const { node } = table;
  const [names, ...headings] = headingsOf(node);
  node.append(table.ranking);
  table.lines.forEach((line, row) => line.classList.toggle("own", OWN.has(table.rows[row].system)));
  table.columns.forEach(({ legend }, column) => legend && (headings[column].title = legend));

  // The names stay in place as a table scrolls, so labels and the focus must keep clear of them.
  new ResizeObserver(() => {
    node.parentElement.style.setProperty("--names", `${names.offsetWidth}px`);
  }).observe(names);
  node.addEventListener("focusin", ({ target }) => {
    if (!names.contains(target)) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
for (const change of ["scroll", "resize"]) window.addEventListener(change, holdHeadings);
window.addEventListener("beforeprint", () => tables.forEach((table) => table.node.parentElement.after(...printedParts(table))));
window.addEventListener("afterprint", () => document.querySelectorAll(".printed").forEach((part) => part.remove()));
