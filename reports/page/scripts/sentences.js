// The sentence browser. It shows what its controls say, and `address.js` sets those.

const PAGE_SIZE = 5;
const MERIT = { high: (x) => x, none: (x) => x, low: (x) => -x, zero: (x) => -Math.abs(x) };
// A letter or digit of a script that is written with spaces between its words.
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{M}\p{N}]`;
const IS_LETTER = new RegExp(LETTER, "u");
const normal = (text) => text.normalize().toLowerCase().replace(/``|''|[“”]/g, '"').replace(/[‘’`]/g, "'");
// Where a corpus may part a word from its ending.
const CLITIC = new RegExp(String.raw`n't(?!${LETTER})|(?<=(?<!${LETTER})can)not(?!${LETTER})`, "uy");

// To keep the page small, a metric's scores come as one string, and an output with no remark as its mask alone.
const scoresOf = (system, metric) => ((system.split ??= [])[metric] ??= system.scores[metric].split(" "));
const outputOf = ({ outputs }, place) => (typeof outputs[place] === "string" ? { keep: outputs[place] } : outputs[place]);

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

const firstSentence = () => view().sentences[matches[start]]?.id;

// A term matches whole words, however the corpus has cut them: "don't" is "do n't", and "$48" is "$ 48".
function pattern(term) {
  const characters = [...term.replace(/(.)\*$/u, "$1")];
  const [first, last] = [characters[0], characters.at(-1)];
  const body = characters.map((character, place) => {
    const apart = place && (!IS_LETTER.test(character) || !IS_LETTER.test(characters[place - 1]));
    CLITIC.lastIndex = characters.slice(0, place).join("").length;
    const clitic = place && CLITIC.test(term);
    return (apart || clitic ? " ?" : "") + character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  });
  const before = IS_LETTER.test(first) ? String.raw`(?<!${LETTER}|\d[.,](?=\d))` : "";
  const after = IS_LETTER.test(last) && !term.endsWith("*") ? String.raw`(?!${LETTER}|(?<=\d)[.,]\d)` : "";
  return new RegExp(before + body.join("") + after, "u");
}

// The sentence whose id is the query comes first, and then those that hold its words. Words in quotes are a phrase.
function found({ comparison, sentences }) {
  const query = normal(field("search").value.trim().replace(/\s+/g, " "));
  const places = [...sentences.keys()];
  if (!query) return places;
  const patterns = [...query.matchAll(/" ?([^" ][^"]*?) ?(?:"|$)|\S+/g)].map((match) => pattern(match[1] ?? match[0]));
  const systems = comparison.systems.filter(({ name }) => chosen.has(name));
  const holds = (place) => {
    const source = (sentences[place].text ??= normal(sentences[place].words.join(" ")));
    const text = [source, ...systems.flatMap((system) => outputOf(system, place).text ?? []).map(normal)].join("\n");
    return patterns.every((each) => each.test(text));
  };
  return [...new Set([...places.filter((place) => normal(sentences[place].id) === query), ...places.filter(holds)])];
}

function search(id) {
  const { comparison, sentences, metric, pair } = view();
  matches = found(view());
  if (pair) {
    const merit = (system, place) => MERIT[comparison.metrics[metric].best](parseFloat(scoresOf(system, metric)[place]));
    const margin = (place) => merit(pair[0], place) - merit(pair[1], place);
    matches = matches.filter((place) => margin(place) > 0).sort((a, b) => margin(b) - margin(a));
  }
  start = Math.max(0, matches.findIndex((place) => sentences[place].id === id));
  show();
}

// Neighbours that are alike share one element, so a deleted phrase is struck out in one stroke.
function words(sentence, keep, compared) {
  const runs = [];
  sentence.words.forEach((word, place) => {
    const kept = keep[place] === "1";
    const differs = compared && sentence.references.every((own) => !own.text && own[place] !== keep[place]);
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
    return line("reference", [name], "", keep.text ? [keep.text] : words(sentence, keep, false));
  });
  const outputs = (pair || comparison.systems.filter(({ name }) => chosen.has(name))).map((system) => {
    const { keep, text, remark } = outputOf(system, place);
    const content = keep === undefined ? [text, " "] : words(sentence, keep, true);
    const remarks = [system.section.toLowerCase(), remark].filter(Boolean).join("; ");
    if (remarks) content.push(element("small", "", `(${remarks})`));
    return line(OWN.has(system.name) ? "system own" : "system", breakable(system.name), scoresOf(system, metric)[place].replace("-", "−"), content);
  });
  const link = Object.assign(element("a", "", sentence.id), { href: `#${address(sentence.id)}` });
  return element("article", "", element("h3", "", link), ...references, ...outputs);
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

// Plain text has no strike-through, so deleted words are copied in brackets.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (!selection.rangeCount || !field("list").contains(selection.getRangeAt(0).commonAncestorContainer)) return;
  const range = selection.getRangeAt(0);
  const around = range.commonAncestorContainer;
  const struck = (around.closest ? around : around.parentElement).closest("del");
  const copied = element("div", "", struck ? element("del", "", range.cloneContents()) : range.cloneContents());
  event.clipboardData.setData("text/html", copied.innerHTML);
  for (const node of copied.querySelectorAll("del")) if (node.textContent) node.replaceWith(`[${node.textContent}]`);
  for (const node of copied.querySelectorAll(".name, .score")) node.after("\t");
  for (const node of copied.querySelectorAll(".line, h3")) node.after("\n");
  event.clipboardData.setData("text/plain", copied.textContent.trim());
  event.preventDefault();
});
