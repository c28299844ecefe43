// Copying and saving what is seen of a table.

// The cells come shielded from spreadsheets. Each row has the caption and the notes, so none is parted from them.
function csvOf({ csv, marked }, { rows, notes, intervals, isOn, omission }) {
  const off = new Set(Object.entries(csv.switches).flatMap(([name, fields]) => (isOn(name) ? [] : fields)));
  const kept = (record) => record.filter((_, place) => !off.has(csv.header[place]));
  const best = csv.header.indexOf("best");
  const shownBest = (cells) => cells.with(best, cells[best].split(" ").filter((name) => !off.has(name)).join(" "));
  const smallPrint = [omission, marked && csv.key, ...notes.map((note) => csv.notes[note])].filter(Boolean).join(" ");
  const records = rows
    .flatMap((row) => csv.records.filter((record) => record.row === row && isOn(record.switch)))
    .map(({ cells }) => [...kept(shownBest(cells)), csv.captions[Number(intervals)], smallPrint]);
  const quoted = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return [[...kept(csv.header), "caption", "notes"], ...records].map((record) => `${record.map(quoted).join(",")}\n`).join("");
}

// Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  window.addEventListener("copy", fill, true);
  const done = document.execCommand("copy");
  window.removeEventListener("copy", fill, true);
  return done;
}

for (const table of tables) {
  const actions = table.article.querySelector(".actions");
  const status = Object.assign(element("span"), { role: "status" });
  for (const [label, suffix, write] of [["CSV", "csv", csvOf], ["LaTeX", "tex", latexOf]]) {
    const send = (deliver) => () => {
      const text = write(table, seen(table));
      const floats = suffix === "tex" ? text.match(/^\\begin\{table\*\}/gm).length : 1;
      const advice = floats > 1 ? ` It fills ${floats} floats; for one, show fewer systems, one slice or no intervals.` : "";
      status.textContent = deliver(text) + advice;
    };
    const copied = (text) => (copy(text) ? "Copied." : "Could not copy; save it instead.");
    const saved = (text) => (save(`${table.name}.${suffix}`, dataAddress("text/plain", text)), "Saved.");
    actions.append(button(`Copy ${label}`, send(copied)), button(`Save ${label}`, send(saved)));
  }
  actions.append(status);
  actions.hidden = false;
}
