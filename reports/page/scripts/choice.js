// The one choice of systems, which the tables, the sentences and the plots all follow.

const SYSTEMS = data.choice.systems;
const namesOf = (systems) => systems.map((system) => system.name);
const PRESETS = { all: namesOf(SYSTEMS), none: [], first: namesOf(SYSTEMS.filter((system) => system.first)) };
// The user's systems stand out only where there are others.
const OWN = new Set(SYSTEMS.every((system) => system.own) ? [] : namesOf(SYSTEMS.filter((system) => system.own)));

let chosen = new Set();
// What has no system, or one that cannot be chosen, is always shown.
const isShown = (name) => chosen.has(name) || !PRESETS.all.includes(name);

const boxes = SYSTEMS.map(({ name }) => Object.assign(element("input"), { type: "checkbox", value: name }));
const isPreset = (name) => PRESETS[name].length === chosen.size && PRESETS[name].every((each) => chosen.has(each));

function choose(names) {
  chosen = new Set(names);
  for (const box of boxes) box.checked = chosen.has(box.value);
  byId("systems").firstElementChild.textContent = `Systems: ${chosen.size} of ${SYSTEMS.length}`;
}

for (const group of new Set(SYSTEMS.map((system) => system.group))) {
  const labels = boxes
    .filter((_, place) => SYSTEMS[place].group === group)
    .map((box) => element("label", "", box, element("span", "", ...breakable(box.value))));
  byId("groups").append(element("fieldset", "", element("legend", "", group || "Others"), element("div", "", ...labels)));
}
byId("first").hidden = PRESETS.first.length === SYSTEMS.length;
