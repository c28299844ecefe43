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

// A heading gives the best first, then the worst first, and then the table's own order.
function nextSort(table, place) {
  const lowFirst = isWords(table, place) || ["low", "zero"].includes(table.columns[place - 1].best);
  const [first, second] = lowFirst ? ["ascending", "descending"] : ["descending", "ascending"];
  if (table.sort?.place !== place) return { place, direction: first };
  return table.sort.direction === first ? { place, direction: second } : null;
}

// Blanks go last either way. Where the nearest to zero is best, the sign does not count.
function ranked(table, rows, { place, direction }) {
  const cell = (row) => table.lines[row].cells[place];
  const sign = direction === "ascending" ? 1 : -1;
  if (isWords(table, place)) return rows.sort((a, b) => sign * cell(a).textContent.localeCompare(cell(b).textContent));
  const size = table.columns[place - 1].best === "zero" ? Math.abs : Number;
  const number = (row) => size(parseFloat(cell(row).dataset.value));
  return rows.sort((a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0);
}

// What the reader sees of a table. The screen and the exports both follow it.
function seen(table) {
  const view = (table.views[field("slice").value] ?? table.views[""]).at(field("intervals").checked ? -1 : 0);
  const slice = `slice ${field("slice").value}`;
  const sliced = table.columns.some((column) => column.switch === slice);
  const isOn = (name) => {
    if (name?.startsWith("system ")) return chosen.has(name.slice("system ".length));
    return !name || !sliced || name === slice;
  };
  const columns = [...table.columns.keys()].filter((column) => isOn(table.columns[column].switch));
  const rows = [...table.rows.keys()].filter((row) => !table.rows[row].system || chosen.has(table.rows[row].system));
  const sort = table.sort && (!table.sort.place || columns.includes(table.sort.place - 1)) ? table.sort : null;
  const notes = [...table.notes.keys()].filter((note) => !table.notes[note].length || table.notes[note].some((row) => rows.includes(row)));
  return { rows: sort ? ranked(table, rows, sort) : rows, columns, notes, sort, view, omission: omission(table, rows, isOn) };
}

// Plain words and digits, so that each export can take them as they are.
function omission(table, rows, isOn) {
  const systems = [...new Set(table.columns.map((column) => column.switch))].filter((name) => name?.startsWith("system "));
  const [hidden, all, what, unchanged] = systems.length
    ? [systems.filter((name) => !isOn(name)).length, systems.length, "systems", "The other columns, the order and the notes"]
    : [table.rows.length - rows.length, table.rows.length, "rows", "Any bold, marks, tests and notes"];
  if (!hidden) return "";
  return `${hidden} of ${all} ${what} ${hidden > 1 ? "are" : "is"} hidden. ${unchanged} refer to all ${all}.`;
}

function showTable(table) {
  const { rows, columns, notes, sort, view, omission } = seen(table);
  const headings = headingsOf(table.node);
  table.lines.forEach((line, row) => (line.hidden = !rows.includes(row)));
  for (const row of sort ? rows : table.rows.keys()) (sort ? table.ranking : table.bodies[table.rows[row].part]).append(table.lines[row]);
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

// A table scrolls sideways in a box of its own, where CSS cannot hold its headings to the top of the window.
function holdHeadings() {
  const drops = tables.map(({ node, article }) => {
    const box = node.getBoundingClientRect();
    const covered = article.firstElementChild.getBoundingClientRect().bottom - box.top;
    return Math.max(0, Math.min(covered - 1, box.height - node.tHead.offsetHeight - 4));
  });
  tables.forEach(({ node }, place) => (node.tHead.style.translate = `0 ${Math.floor(drops[place])}px`));
}

// Paper cannot scroll, so a wide table is printed as several, each with the systems' names.
function printedParts(table) {
  const { columns } = seen(table);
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
