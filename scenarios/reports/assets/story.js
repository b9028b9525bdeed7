// The story's data, what the reader has chosen, and the means of drawing.

const byId = (id) => document.getElementById(id);
const story = JSON.parse(byId("story").textContent);
const { ticks, unit } = story;
const lastStop = ticks.length - 1;
const names = new Map(story.names);
const cast = new Map(story.cast.map((person) => [person.id, person]));
const versions = Map.groupBy(story.rows.keys(), (claim) => story.rows[claim].topic);
const tellings = story.tellings.map(([holder, claim, tick, how, speaker, parent, twist, ending], id) => (
  { id, holder, claim, tick, how, speaker, parent, twist, ending }
));
for (const person of story.cast) person.holds = new Map(person.strands.map((strand) => [strand.claim, strand]));

const view = { stop: lastStop, who: null, claim: null, only: null };
const painters = [];

function show(change) {
  Object.assign(view, change);
  for (const paint of painters) paint();
}

// The filter by character.
const isShown = (id) => view.only === null || id === view.only;
const castShown = () => story.cast.filter((person) => isShown(person.id));

// The folds that the reader has opened, by key. They outlast a redrawing, and a reload.
const opened = new Set();
function fold(key, summary, body) {
  const below = html("div", { class: "below" }, opened.has(key) && body());
  const toggle = ({ target }) => {
    opened[target.open ? "add" : "delete"](key);
    if (target.open && !below.childElementCount) fill(below, body());
    remember();
  };
  return html("details", { open: opened.has(key) && "", toggle }, html("summary", { "data-key": key }, summary), below);
}

function select(who, claim) {
  show({ who, claim });
  byId("why").scrollTop = 0;
  if (getComputedStyle(byId("why")).position !== "sticky") byId("why").scrollIntoView({ block: "nearest" });
}

// The only way that anything gets onto the page. Strings become text nodes, never markup.
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  // Redrawing must not cost someone at the keyboard their place.
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  return element;
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const nameOf = (id) => names.get(id) ?? id;
const capital = (text) => text.replace(/^./u, (first) => first.toUpperCase());
const said = (claim) => story.claims[claim][1];
const inQuotes = (text) => (/^[“"]|[”"]$/u.test(text) ? text : `“${text}”`);
const quote = (claim) => inQuotes(said(claim));
const hasWords = (text, box) => box.value.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
const soFar = ({ tick }) => tick <= ticks[view.stop];
const figure = (value) => (value > 0 && value < 0.005 ? "<0.01" : value.toFixed(2));
const signed = (value) => `${value > 0 ? "+" : value < 0 ? "−" : ""}${figure(Math.abs(value))}`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${count === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const stopOf = (tick) => Math.max(0, ticks.findIndex((each) => each >= tick));

// Runs are [stop, value] pairs, one for each change.
const valueAt = (runs, stop = view.stop) => runs.findLast(([from]) => from <= stop)?.[1] ?? null;

const VERDICTS = {
  agrees: { tone: "is-true", sign: "✓", word: "true" },
  contradicts: { tone: "is-false", sign: "✗", word: "false" },
  "no-canon": { tone: "is-open", sign: "?", word: "canon is silent" },
};
const ENDINGS = {
  forgotten: "forgot", replaced: "replaced", retracted: "took back", revoked: "revoked",
  abandoned: "gave up", dismissed: "did not believe",
};

function canonOf(claim, stop = view.stop) {
  const [verdict, visibility, instead] = story.rows[claim] ? valueAt(story.rows[claim].canon, stop) : ["no-canon"];
  return { ...VERDICTS[verdict], verdict, visibility, instead };
}

// How a strand stands at a stop: held, with a confidence; ended; or neither.
function standing(strand, stop = view.stop) {
  const state = strand?.state.findLast(([from, value]) => from <= stop && value)?.[1];
  if (!state) return {};
  if (state in ENDINGS) return { ended: state };
  if (!valueAt(strand.state, stop)) return {};
  const withheld = state === "suppressed" || state === "inaccessible";
  return { held: true, state, withheld, confidence: strand.thousandths[stop - strand.from] / 1000 };
}

function inWords(now) {
  if (now.ended) return ENDINGS[now.ended];
  if (!now.held) return "does not hold it";
  return now.state === "public" ? "public fact" : figure(now.confidence) + (now.withheld ? `, ${now.state}` : "");
}

// A button that lengthens a list which is shown a part at a time.
function moreButton(shown, total, noun, lengthen, owner = "") {
  return shown < total && html("button", { type: "button", "data-key": `more ${noun} ${owner}`, click: lengthen },
    `Show more (${counted(total - shown, noun)} left)`);
}
