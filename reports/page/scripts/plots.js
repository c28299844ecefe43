// The plots for the chosen systems: naming their marks, enlarging them and saving them.

const SIZES = { small: [430, 250], large: [820, 420] };
const REACH = 12;
const MOST_NAMED = 8;
const isChosen = (series) => series.systems.some((name) => chosen.has(name));
const figures = data.plots.map(({ picture, caption }) => element("figure", picture && "attention", element("div"), element("figcaption", "", caption)));
byId("gallery").append(...figures);

// The series that have a mark near the pointer, the nearest first. So a mark that lies under another is named too.
function seriesNear({ svg, drawn }, { clientX, clientY }) {
  const matrix = svg.getScreenCTM();
  const pointer = new DOMPoint(clientX, clientY).matrixTransform(matrix.inverse());
  const distance = ({ at }) => Math.hypot(at[0] - pointer.x, at[1] - pointer.y) * matrix.a;
  return drawn
    .filter(({ marks }) => marks.length)
    .map((each) => ({ ...each, mark: each.marks.reduce((a, b) => (distance(b) < distance(a) ? b : a)) }))
    .filter(({ mark }) => distance(mark) <= REACH)
    .sort((a, b) => distance(a.mark) - distance(b.mark) || isOwn(b.series) - isOwn(a.series));
}

function tipLine(plot, { series, mark }) {
  const [x, y] = mark.value;
  const place = plot.x.ticks.find(([value]) => value === x)?.[1].replace("\n", " ") ?? figureOf(x);
  return element("div", "", element("strong", "", ...breakable(series.name)), ` ${figureOf(y)} at ${place}`);
}

// A chart that answers the pointer. Pointing at a mark names it, and pointing at a mark or at a name in the legend fades the other series.
function withTooltip(plot, made) {
  const tip = Object.assign(element("div", "tip"), { hidden: true, role: "tooltip" });
  const fadeAllBut = (wanted) => made.drawn.forEach(({ node }) => node.classList.toggle("faded", Boolean(wanted) && node !== wanted.node));
  const point = (event) => {
    const found = seriesNear(made, event);
    fadeAllBut(found[0] ?? made.drawn.find(({ entry }) => entry.contains(event.target)));
    const more = found.length > MOST_NAMED ? [`and ${found.length - MOST_NAMED} more`] : [];
    tip.replaceChildren(...found.slice(0, MOST_NAMED).map((each) => tipLine(plot, each)), ...more);
    tip.hidden = !found.length;
    const below = event.clientY + 16;
    tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : event.clientY - 16 - tip.offsetHeight}px`;
  };
  const clear = () => ((tip.hidden = true), fadeAllBut(null));
  for (const name of ["pointermove", "pointerdown"]) made.svg.addEventListener(name, point);
  // A finger leaves as soon as it is lifted, and would take the name with it.
  made.svg.addEventListener("pointerleave", ({ pointerType }) => pointerType !== "touch" && clear());
  return [made.svg, tip];
}

// A plot's chosen series with their pens. The pens are dealt among the series that its family of plots shows, the user's first.
function seriesOf(plot) {
  const shown = data.plots.filter(({ family }) => family === plot.family).flatMap(({ series }) => series.filter(isChosen));
  const numbers = [...new Set(shown.sort((a, b) => isOwn(b) - isOwn(a)).map((series) => series.pen))];
  const withPen = (series) => ({ ...series, ...data.pens[numbers.indexOf(series.pen)], ...series.look });
  return plot.series.filter((series) => isGuide(series) || isChosen(series)).map(withPen);
}

function picture(place, size) {
  const plot = data.plots[place];
  if (plot.picture) return [Object.assign(element("img"), { src: plot.picture, alt: plot.caption })];
  const made = chart(plot, seriesOf(plot), ...size);
  made.svg.setAttribute("role", "img");
  made.svg.setAttribute("aria-label", plot.caption);
  return withTooltip(plot, made);
}

function saveButton(place) {
  const plot = data.plots[place];
  const source = () => new XMLSerializer().serializeToString(chart(plot, seriesOf(plot), ...SIZES.small).svg);
  return button("Save SVG", () => save(`${plot.name}.svg`, plot.picture ?? dataAddress("image/svg+xml", source())));
}

function showPlots() {
  data.plots.forEach((plot, place) => {
    figures[place].hidden = plot.picture ? !chosen.has(plot.system) : !plot.series.some(isChosen);
    figures[place].firstElementChild.replaceChildren(...picture(place, SIZES.small));
  });
  const hidden = figures.filter((figure) => figure.hidden).length;
  byId("unplotted").textContent = hidden ? `${hidden} of ${figures.length} plots ${hidden > 1 ? "are" : "is"} hidden, for want of a chosen system.` : "";
}

function enlarge(place) {
  const dialog = byId("enlarged");
  const actions = element("p", "actions", button("Close", () => dialog.close()), saveButton(place));
  dialog.replaceChildren(actions, element("figure", figures[place].className, ...picture(place, SIZES.large)));
  if (!dialog.open) dialog.showModal();
}

const hideTips = () => document.querySelectorAll(".tip:not([hidden])").forEach((tip) => (tip.hidden = true));
