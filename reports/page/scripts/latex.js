// What is seen of a table, as LaTeX. Its text comes escaped and measured, so this only fits the pieces to a page.

// The article class's page holds 57 lines of a table.
const PAGE_LINES = 56;
const CONTINUED_LINES = PAGE_LINES - 4;
const tex = String.raw;
const texLine = (cells) => tex`${cells.join(" & ")} \\`;

// A sorted table has no headings among its rows, so each row gets its section's number, and a note gives the key.
function texRows({ latex, rows: about }, { rows, sort }) {
  const sections = rows.map((row) => latex.sections[about[row].part]);
  const named = [...new Map(sections.filter(({ source }) => source).map((section) => [section.source, section])).values()];
  if (!sort) return { rows: rows.map((row, place) => ({ ...latex.rows[row], section: sections[place] })), key: [] };
  const numbered = rows.map((row, place) => {
    const own = latex.rows[row];
    const number = named.findIndex(({ source }) => source === sections[place].source) + 1;
    const width = own.width + 2 * latex.page.em;
    const lines = Math.max(own.lines + Number(own.lines > 1), Math.ceil(width / latex.page.label));
    return number ? { ...own, label: `${own.label} (${number})`, width, lines } : own;
  });
  const source = named.map((section, place) => `(${place + 1})~${section.source}.`).join(" ");
  return { rows: numbered, key: named.length ? [{ source, ems: sum(named.map(({ ems }) => ems + 3)) }] : [] };
}

const texGroups = (latex, columns) => runsOf(columns, (column) => latex.columns[column].group.source);

function texWidth(latex, columns) {
  const heading = (column) => latex.columns[column].group.ems * latex.page.em + latex.page.gap;
  return sum(texGroups(latex, columns).map((run) => Math.max(heading(run[0]), sum(run.map((column) => latex.widths[column])))));
}

// The columns as blocks to stack. A group stays whole if it can, and is otherwise cut evenly.
function texBlocks(latex, columns, room) {
  const fits = (some) => texWidth(latex, some) <= room;
  const cut = (run, size) => runsOf(run, (column) => Math.floor(run.indexOf(column) / size));
  const blocks = [];
  for (const run of texGroups(latex, columns)) {
    let count = 1;
    while (count < run.length && !cut(run, Math.ceil(run.length / count)).every(fits)) count++;
    for (const piece of cut(run, Math.ceil(run.length / count))) {
      if (blocks.length && (latex.prose || fits([...blocks.at(-1), ...piece]))) blocks.at(-1).push(...piece);
      else blocks.push(piece);
    }
  }
  return blocks;
}

function texHeadings(latex, columns) {
  const labels = texLine([latex.stub, ...columns.map((column) => latex.columns[column].label)]);
  const groups = texGroups(latex, columns).map((run) => ({
    name: latex.columns[run[0]].group.source,
    from: columns.indexOf(run[0]) + 2,
    span: run.length,
  }));
  if (!groups.some(({ name }) => name)) return [labels];
  const rules = groups.filter(({ name }) => name).map(({ from, span }) => tex`\cmidrule(l){${from}-${from + span - 1}}`);
  return [texLine(["", ...groups.map(({ name, span }) => tex`\multicolumn{${span}}{c}{${name}}`)]), rules.join(" "), labels];
}

function texDetails(row, columns, intervals) {
  const depth = intervals ? Math.max(...columns.map((column) => row.details[column].length)) : 0;
  const small = (text) => (text ? tex`{\scriptsize ${text}}` : "");
  const line = (level) => texLine(["", ...columns.map((column) => small(row.details[column][level]))]);
  return Array.from({ length: depth }, (_, level) => line(level) + (level + 1 < depth ? "" : tex` \addlinespace[2pt]`));
}

function texTabular(latex, { columns, rows }, labelWidth, intervals) {
  const taken = Math.ceil(labelWidth + texWidth(latex, columns) + 2 * latex.page.gap);
  const specs = columns.map((column) => (latex.widths[column] ? "r" : tex`p{\dimexpr\linewidth-${taken}pt\relax}`));
  specs.unshift(labelWidth < latex.page.label ? "l" : `p{${labelWidth}pt}`);
  const body = runsOf(rows, (row) => row.section).flatMap((run) => [
    tex`\midrule`,
    ...(run[0].section?.source ? [tex`\multicolumn{${specs.length}}{@{}l}{\emph{${run[0].section.source}}} \\`] : []),
    ...run.flatMap((row) => [texLine([row.label, ...columns.map((column) => row.cells[column])]), ...texDetails(row, columns, intervals)]),
  ]);
  const opening = tex`\begin{tabular*}{\linewidth}{@{\extracolsep{\fill}}${specs.join("")}@{}}`;
  return [opening, tex`\toprule`, ...texHeadings(latex, columns), ...body, tex`\bottomrule`, tex`\end{tabular*}`].join("\n");
}

// A float cannot break across pages, so what one page cannot hold goes on in another. Heights are in lines.
function texPages(latex, blocks, rows, firstRoom, intervals) {
  const pages = [[]];
  let room = firstRoom;
  for (const columns of blocks) {
    const own = rows.filter((row) => columns.some((column) => row.cells[column]));
    const height = (row, above) =>
      row.lines +
      1.2 * texDetails(row, columns, intervals).length +
      (above ? 0 : 4.5) +
      (row.section !== above?.section) * (row.section?.source ? 1.55 : 0.55);
    const whole = sum(own.map((row, place) => height(row, own[place - 1])));
    let part = null;
    for (const row of own) {
      const needed = !part && whole < CONTINUED_LINES ? whole : height(row, part?.rows.at(-1));
      if (needed > room && pages.at(-1).length) {
        pages.push([]);
        [room, part] = [CONTINUED_LINES, null];
      }
      if (!part) pages.at(-1).push((part = { columns, rows: [] }));
      room -= height(row, part.rows.at(-1));
      part.rows.push(row);
    }
  }
  return pages;
}

function latexOf(table, view) {
  const { latex } = table;
  const { page } = latex;
  const { rows, key } = texRows(table, view);
  const labelWidth = Math.min(page.label, Math.max(0, ...rows.map((row) => row.width)));
  const notes = [...key, ...view.notes.map((note) => latex.notes[note])];
  const caption = latex.captions[Number(view.intervals)];
  const bold = rows.some((row) => view.columns.some((column) => row.cells[column].startsWith(tex`\textbf`)));
  const words = [`${latex.title.source}.`, caption.source, bold && "The best is in bold.", view.omission].filter(Boolean).join(" ");
  // The caption is set larger than the table, and the notes smaller.
  const lines = (ems, size, height) => Math.ceil((ems * size) / page.width) * height;
  const smallPrint =
    lines(latex.title.ems + caption.ems + view.omission.length / 2 + 14, 9.6, 1.27) + sum(notes.map(({ ems }) => lines(ems, 7.7, 0.85)));
  const blocks = texBlocks(latex, view.columns, page.width - labelWidth);
  const floats = texPages(latex, blocks, rows, PAGE_LINES - smallPrint, view.intervals).map((parts, number) =>
    [
      ...(number && number % page.waiting === 0 ? [tex`\clearpage`] : []),
      tex`\begin{table*}[tp]`,
      number ? tex`\caption{${latex.title.source}, continued. Its first part has the notes.}` : tex`\caption{${words}}\label{tab:${table.name}}`,
      tex`\smallskip\centering\footnotesize\setlength{\tabcolsep}{${page.gap / 2}pt}`,
      parts.map((part) => texTabular(latex, part, labelWidth, view.intervals)).join("\\par\\bigskip\n"),
      ...(number ? [] : [tex`\par\smallskip\scriptsize\raggedright`, ...notes.map(({ source }) => tex`${source}\par`)]),
      tex`\end{table*}`,
    ].join("\n"),
  );
  const [fallback, definition] = latex.fallback;
  const body = floats.join("\n\n");
  return ["% Needs \\usepackage{booktabs}.", ...(body.includes(fallback) ? [definition] : []), body, ""].join("\n");
}
