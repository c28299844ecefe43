// Sorting, copying, saving and printing the tables.

const PRINTED_COLUMNS = 7;
const tables = [...document.querySelectorAll("#tables table")];
const firstOrder = new Map([...document.querySelectorAll("#tables tbody")].map((body) => [body, [...body.rows]]));
const headingsOf = (table) => [...table.tHead.lastElementChild.cells];

// Rows are sorted within their section, so an oracle never heads a table. Blanks go last either way.
function sortTable(table, column, direction) {
  const heading = headingsOf(table)[column];
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading?.setAttribute("aria-sort", direction);
  const number = (row) => parseFloat(row.cells[column].dataset.value);
  const sign = direction === "ascending" ? 1 : -1;
  const compare = heading?.classList.contains("words")
    ? (a, b) => sign * a.cells[column].textContent.localeCompare(b.cells[column].textContent)
    : (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
  for (const body of table.tBodies) {
    const rows = firstOrder.get(body).filter((row) => !row.classList.contains("section"));
    body.append(...(heading ? rows.sort(compare) : rows));
  }
}

// Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
function copy(text, node) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  window.addEventListener("copy", fill, true);
  const done = document.execCommand("copy");
  window.removeEventListener("copy", fill, true);
  node.parentElement.lastElementChild.textContent = done ? "Copied." : "Could not copy; save it instead.";
}

// Paper cannot scroll, so a wide table is printed as several, each with the systems' names.
function printedParts(table) {
  const groups = table.tHead.rows.length < 2 ? [] : [...table.tHead.rows[0].cells];
  const groupOf = groups.flatMap((cell) => Array(cell.colSpan).fill(cell.textContent));
  const parts = [];
  for (let first = 1; first < headingsOf(table).length; first += PRINTED_COLUMNS) {
    const part = table.cloneNode(true);
    if (groups.length) part.tHead.rows[0].remove();
    headingsOf(part).forEach((cell, place) => cell.replaceChildren(element("small", "group", groupOf[place] ?? ""), cell.textContent));
    for (const row of part.rows) {
      [...row.cells].filter((_, place) => place && (place < first || place >= first + PRINTED_COLUMNS)).forEach((cell) => cell.remove());
    }
    const isEmpty = (row) => ![...row.cells].slice(1).some((cell) => cell.textContent.trim());
    [...part.tBodies].filter((body) => [...body.rows].every(isEmpty)).forEach((body) => body.remove());
    parts.push(element("div", "printed", part));
  }
  return parts;
}

tables.forEach((table, place) => {
  const { name, csv, tex } = data.exports[place];
  const actions = table.closest("article").querySelector(".actions");
  for (const [label, suffix, text] of [["CSV", "csv", csv], ["LaTeX", "tex", tex]]) {
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(text.toWellFormed?.() ?? text)}`;
    actions.append(button(`Copy ${label}`, (node) => copy(text, node)), button(`Save ${label}`, () => save(`${name}.${suffix}`, href)));
  }
  actions.append(Object.assign(element("span"), { role: "status" }));
  actions.hidden = false;

  // The names stay in place as a table scrolls, so labels and the focus must keep clear of them.
  const names = headingsOf(table)[0];
  new ResizeObserver(() => table.parentElement.style.setProperty("--names", `${names.offsetWidth}px`)).observe(names);
  table.addEventListener("focusin", ({ target }) => {
    if (!names.contains(target)) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
});
window.addEventListener("beforeprint", () => tables.forEach((table) => table.parentElement.after(...printedParts(table))));
window.addEventListener("afterprint", () => document.querySelectorAll(".printed").forEach((part) => part.remove()));
