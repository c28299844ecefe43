// Copying and saving what is seen of a table.

// A table as CSV. The cells come shielded from spreadsheets. Each row has the caption and the notes, so none is parted from them.
function csvOf({ rows, notes, view: { csv }, omission }) {
  const smallPrint = [omission, ...csv.key, ...notes.map((note) => csv.notes[note])].filter(Boolean).join(" ");
  const records = rows.flatMap((row) => csv.records[row]).filter(({ system }) => isShown(system));
  const quoted = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = [[...csv.header, "notes"], ...records.map(({ cells }) => [...cells, smallPrint])];
  return { text: lines.map((cells) => `${cells.map(quoted).join(",")}\n`).join("") };
}

// A table as LaTeX, joined from its pieces. Rows that one page cannot hold go on in another float.
function latexOf({ rows, notes, view: { latex }, omission }) {
  const filled = (source, gaps) => source.replace(/%([A-Z]+)%/g, (_, name) => gaps[name]);
  const floats = [[]];
  let room = latex.room;
  for (const block of latex.blocks.filter((_, place) => isShown(latex.systems[place]))) {
    let part = null;
    for (const { heading, source, lines } of rows.map((row) => block.rows[row]).filter(Boolean)) {
      const height = () => lines + (!part ? latex.heights.block : heading === part.heading ? 0 : latex.heights.heading);
      if (height() > room && floats.at(-1).length) {
        floats.push([]);
        [room, part] = [latex.room, null];
      }
      room -= height();
      if (!part) floats.at(-1).push((part = { tabular: block.tabular, sources: [] }));
      part.sources.push(heading === part.heading ? source : `${heading}\n${source}`);
      part.heading = heading;
    }
  }
  const texts = floats.map((parts, number) =>
    filled(latex.float, {
      OMISSION: omission,
      LABEL: number ? "" : latex.label,
      BLOCKS: parts.map(({ tabular, sources }) => filled(tabular, { ROWS: sources.join("\n") })).join("\\par\\bigskip\n"),
      NOTES: notes.map((note) => latex.notes[note]).join("\n"),
    }),
  );
  return { text: texts.join("\\clearpage\n"), floats: floats.length };
}

// Put text on the clipboard. Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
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
  for (const [label, suffix, exporter] of [["CSV", "csv", csvOf], ["LaTeX", "tex", latexOf]]) {
    const send = (deliver) => () => {
      const { text, floats } = exporter(shownParts(table));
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
