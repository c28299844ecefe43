// The sentence browser. It shows what its controls say, and `address.js` and `events.js` set those.

const PAGE_SIZE = 5;
const MERIT = { high: (x) => x, none: (x) => x, low: (x) => -x, zero: (x) => -Math.abs(x) };
// A letter or digit of a script that is written with spaces between its words.
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{M}\p{N}]`;
// A word or a number such as 48,000, or else any one character.
const TOKEN = new RegExp(String.raw`(?:${LETTER}|(?<=\d)[.,](?=\d))+|\S`, "gu");
// What is typed for the quotation marks, and for the letters whose accent is no character of its own.
const PLAIN = { "``": '"', "''": '"', "“": '"', "”": '"', "‘": "'", "’": "'", "`": "'", ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };
const UNPLAIN = new RegExp(`${Object.keys(PLAIN).join("|")}|[\\u0300-\\u036f]`, "g");
const plain = (text) => text.toLowerCase().normalize("NFD").replace(UNPLAIN, (found) => PLAIN[found] ?? "").normalize();
// Text as it is searched, with a space around each token. So "don't" finds "do n't", and "$48" finds "$ 48".
const spaced = (text) => ` ${(plain(text).replace(/n't\b|(?<=\bcan)not\b/g, " $&").match(TOKEN) ?? []).join(" ")} `;
const spacedTexts = new Map();
const searchable = (text) => spacedTexts.get(text) ?? spacedTexts.set(text, spaced(text)).get(text);

// To keep the page small, a metric's scores come as one string, and an output with no remark as its mask alone.
const scoresOf = (system, metric) => ((system.split ??= [])[metric] ??= system.scores[metric].split(" "));
const outputOf = ({ outputs }, place) => (typeof outputs[place] === "string" ? { keep: outputs[place] } : outputs[place]);

let matches = [];
let start = 0;

function sentenceSettings() {
  const comparison = data.comparisons[byId("comparison").value];
  return {
    comparison,
    sentences: data.corpora[comparison.corpus],
    metric: Number(byId("metric").value),
    pair: byId("order").value === "beats" && ["a", "b"].map((id) => comparison.systems[byId(id).value]),
  };
}

const firstSentence = () => sentenceSettings().sentences[matches[start]]?.id;

// The places of the sentences that the search finds: that whose id is the query, and then those that hold its words.
// Words in quotes are a phrase, and one that ends in * is the start of a word.
function foundSentences({ comparison, sentences }) {
  const query = plain(byId("search").value.trim());
  const places = [...sentences.keys()];
  if (!query) return places;
  const terms = [...query.matchAll(/" *([^" ][^"]*?) *(?:"|$)|\S+/g)].map((match) => spaced(match[1] ?? match[0]).replace(/(\S) \* $/, "$1"));
  const systems = comparison.systems.filter(({ name }) => chosen.has(name));
  const holds = (place) => {
    const texts = [sentences[place].words.join(" "), ...systems.flatMap((system) => outputOf(system, place).text ?? [])].map(searchable);
    return terms.every((term) => texts.some((text) => text.includes(term)));
  };
  return [...new Set([...places.filter((place) => plain(sentences[place].id) === query), ...places.filter(holds)])];
}

// Search and order the sentences, and show them from the one with this id.
function search(id) {
  const { comparison, sentences, metric, pair } = sentenceSettings();
  matches = foundSentences(sentenceSettings());
  if (pair) {
    const merit = (system, place) => MERIT[comparison.metrics[metric].best](parseFloat(scoresOf(system, metric)[place]));
    const margin = (place) => merit(pair[0], place) - merit(pair[1], place);
    matches = matches.filter((place) => margin(place) > 0).sort((a, b) => margin(b) - margin(a));
  }
  start = Math.max(0, matches.findIndex((place) => sentences[place].id === id));
  showSentences();
}

// A sentence's words under a mask. Neighbours that are alike share one element, so a deleted phrase is struck out in one stroke.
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

function sentenceCard(place, { comparison, sentences, metric, pair }) {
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

function showSentences() {
  const current = sentenceSettings();
  const shown = matches.slice(start, start + PAGE_SIZE);
  byId("list").replaceChildren(...shown.map((place) => sentenceCard(place, current)));
  const range = shown.length ? `${start + 1}–${start + shown.length} of ${matches.length.toLocaleString("en")} sentences` : "No sentences";
  byId("count").textContent = current.pair ? `${range} where ${current.pair[0].name} beats ${current.pair[1].name}` : range;
  // A disabled button would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", start === 0);
  byId("next").setAttribute("aria-disabled", start + PAGE_SIZE >= matches.length);
}

// Plain text has no strike-through, so deleted words are copied in brackets.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (!selection.rangeCount || !byId("list").contains(selection.getRangeAt(0).commonAncestorContainer)) return;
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
