// A chart as SVG, with its axes fitted to the series that it is given. It needs no style sheet, so it can be saved.
// A series comes with its pen and its look, under the names that matplotlib gives them.

const FONT = { size: 12, family: "DejaVu Sans, Verdana, sans-serif", line: 16 };
const MARGIN = { left: 56, right: 16, top: 10 };
const rounded = (position) => Math.round(position * 10) / 10;
const isGuide = (series) => series.style === "guide";
const ruler = Object.assign(element("canvas").getContext("2d"), { font: `${FONT.size}px ${FONT.family}` });
const widthOf = (text) => ruler.measureText(text).width;
const figureOf = (number) => number.toLocaleString("en", { maximumSignificantDigits: 4, signDisplay: "negative" }).replace("-", "−");
const isOwn = (series) => series.systems.some((name) => OWN.has(name));

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function wrapped(text, width) {
  const lines = [""];
  for (const part of text.split(/(?<=[ /_:,=])/).flatMap((part) => (widthOf(part) > width ? [...part] : [part]))) {
    if (lines.at(-1) && widthOf(lines.at(-1) + part) > width) lines.push("");
    lines[lines.length - 1] += part;
  }
  return lines;
}

function svgText(lines, x, y, attributes = {}) {
  return svgElement("text", attributes, ...lines.map((line, place) => svgElement("tspan", { x, y: y + place * FONT.line }, line)));
}

function roundTicks(low, high, log) {
  if (log && high - low > 0.7) {
    const powers = Array.from({ length: Math.ceil(high) - Math.floor(low) + 1 }, (_, place) => 10 ** (Math.floor(low) + place));
    return powers.flatMap((power) => (high - low > 2.3 ? [1] : [1, 2, 5]).map((factor) => factor * power));
  }
  if (log) [low, high] = [10 ** low, 10 ** high];
  const power = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => (high - low) / each <= 7);
  return Array.from({ length: 8 }, (_, place) => (Math.ceil(low / step) + place) * step);
}

// An axis fitted to the values. `at` turns a value into a position between `from` and `to`.
function scaleOf(axis, values, from, to) {
  const symlog = (value) => (value < 0.1 ? 10 * value : 2 + Math.log10(value));
  const warp = { log: Math.log10, symlog }[axis.scale] ?? Number;
  const known = (axis.limits ?? [...values, ...axis.ticks.map(([value]) => value)]).map(warp).filter(Number.isFinite);
  let [low, high] = known.length ? known.reduce(([a, b], value) => [Math.min(a, value), Math.max(b, value)], [Infinity, -Infinity]) : [0, 1];
  const pad = axis.limits ? 0 : Math.max((high - low) * 0.07, Math.abs(high) * 0.005) || 1;
  [low, high] = [low - pad, high + pad];
  const ticks = axis.ticks.length ? axis.ticks : roundTicks(low, high, axis.scale === "log").map((value) => [value, figureOf(value)]);
  return {
    at: (value) => from + ((warp(value) - low) / (high - low)) * (to - from),
    ticks: ticks.filter(([value]) => warp(value) >= low && warp(value) <= high),
  };
}

function markerPath(series, [x, y]) {
  const scale = (series.markersize ?? 4.5) * (isOwn(series) ? 0.019 : 0.014);
  return `M${data.markers[series.marker].map(([dx, dy]) => [x + dx * scale, y - dy * scale].map(rounded)).join("L")}Z`;
}

// A series's line and marks. A point that is null breaks the line. The user's own are larger, with a white edge that parts them from the rest.
function drawSeries(series, points, marked) {
  const thickness = isOwn(series) ? 2.6 : 1.5;
  const move = (point, place) => (!points[place - 1] ? `M${point}` : series.style === "steps" ? `H${point[0]}V${point[1]}` : `L${point}`);
  const parts = [];
  if (series.linestyle) {
    const d = points.map((point, place) => (point ? move(point, place) : "")).join("");
    const dashes = series.linestyle[1].map((length) => length * thickness).join(" ") || "none";
    parts.push(svgElement("path", { d, fill: "none", "stroke-width": thickness, "stroke-dasharray": dashes }));
  }
  if (series.marker) {
    const d = marked.map((point) => markerPath(series, point)).join("");
    if (isOwn(series)) parts.push(svgElement("path", { d, fill: "none", stroke: "#fff", "stroke-width": 3 }));
    parts.push(svgElement("path", { d, class: "marks", fill: series.markerfacecolor ?? series.color }));
  }
  return svgElement("g", { stroke: series.color, opacity: series.alpha ?? 1 }, ...parts);
}

function drawAxes(plot, x, y, box) {
  const centred = { "text-anchor": "middle" };
  const depth = Math.max(1, ...x.ticks.map(([, label]) => label.split("\n").length));
  const grid = [
    ...x.ticks.map(([value]) => `M${x.at(value)},${box.top}V${box.bottom}`),
    ...y.ticks.map(([value]) => `M${box.left},${y.at(value)}H${box.right}`),
  ];
  const parts = [
    svgElement("path", { d: grid.join(""), stroke: "#e6e6e6" }),
    svgElement("path", { d: `M${box.left},${box.top}V${box.bottom}H${box.right}`, stroke: "#000", fill: "none" }),
    ...x.ticks.map(([value, label]) => svgText(label.split("\n"), x.at(value), box.bottom + FONT.line, centred)),
    ...y.ticks.map(([value, label]) => svgText([label], box.left - 5, y.at(value) + 4, { "text-anchor": "end" })),
    svgText([plot.x.label], (box.left + box.right) / 2, box.bottom + (depth + 1.2) * FONT.line, centred),
    svgText([plot.y.label], -(box.top + box.bottom) / 2, 13, { ...centred, transform: "rotate(-90)" }),
  ];
  return { parts, bottom: box.bottom + (depth + 1.8) * FONT.line };
}

function drawLegend(shown, top, width) {
  const sample = 40;
  const count = Math.max(1, Math.floor(width / (Math.max(0, ...shown.map((series) => widthOf(series.name))) * 1.15 + sample + 16)));
  let bottom = top;
  const entries = shown.map((series, place) => {
    if (place % count === 0) top = bottom;
    const [left, middle] = [6 + ((place % count) * width) / count, top + FONT.line / 2];
    // Bold is wider than the ruler's type.
    const lines = wrapped(series.name, (width / count - sample - 12) / (isOwn(series) ? 1.15 : 1));
    bottom = Math.max(bottom, top + lines.length * FONT.line + 1);
    const line = drawSeries(series, [[left, middle], [left + sample - 8, middle]], [[left + sample / 2 - 4, middle]]);
    return svgElement("g", { class: "entry" }, line, svgText(lines, left + sample, middle + 4, { "font-weight": isOwn(series) ? 700 : 400 }));
  });
  return { entries, bottom };
}

// A plot's SVG, and for each series its element, its entry in the legend and its marks.
function chart(plot, shown, width, height) {
  const title = wrapped(plot.title, width - MARGIN.left);
  const top = MARGIN.top + title.length * FONT.line;
  const box = { left: MARGIN.left, right: width - MARGIN.right, top, bottom: top + height };
  const values = (series, place) => series.flatMap(({ points }) => points.filter(Boolean).map((point) => point[place]));
  const x = scaleOf(plot.x, values(shown, 0), box.left, box.right);
  const y = scaleOf(plot.y, values(shown.filter((series) => !isGuide(series)), 1), box.bottom, box.top);
  const axes = drawAxes(plot, x, y, box);
  const key = drawLegend(shown, axes.bottom, width);
  const drawn = shown.map((series, place) => {
    const points = series.points.map((point) => {
      if (!point) return null;
      const [across, down] = [x.at(point[0]), isGuide(series) ? box.bottom - point[1] * height : y.at(point[1])];
      return Number.isFinite(across + down) ? [across, down].map(rounded) : null;
    });
    const stride = series.markevery ? Math.ceil(points.length / 7) : 1;
    const marks = points.flatMap((at, number) => (at && series.marker && number % stride === 0 ? [{ at, value: series.points[number] }] : []));
    const node = drawSeries(series, points, marks.map(({ at }) => at));
    node.setAttribute("class", "series");
    node.dataset.name = series.name;
    return { series, node, marks, entry: key.entries[place] };
  });
  const layer = ({ series }) => (isGuide(series) ? 0 : isOwn(series) ? 2 : 1);
  const svg = svgElement(
    "svg",
    { viewBox: `0 0 ${width} ${key.bottom + 6}`, "font-size": FONT.size, "font-family": FONT.family, "stroke-linejoin": "round" },
    svgElement("rect", { width: "100%", height: "100%", fill: "#fff" }),
    svgText(title, box.left, FONT.line),
    ...axes.parts,
    ...[...drawn].sort((a, b) => layer(a) - layer(b)).map(({ node }) => node),
    ...key.entries,
  );
  return { svg, drawn };
}
