// Each character's confidence in each of its beliefs, over the whole story.

const CURVES_AT_A_TIME = 8, CHARACTERS_AT_A_TIME = 12;
const curvesShown = new Map();
let charactersShown = CHARACTERS_AT_A_TIME;
let readings = [];

// The last tick gets a little width of its own, so that what begins on it can be seen.
const breadth = (ticks[lastStop] - ticks[0]) * 1.02 + 0.4;
const across = (stop) => (stop > lastStop ? 1 : (ticks[stop] - ticks[0]) / breadth);

// Stretches in which a strand is held, and looks the same throughout.
function stretchesOf(strand) {
  const edges = new Set([...strand.state, ...story.rows[strand.claim].canon].map(([stop]) => stop));
  return [...edges].sort((a, b) => a - b)
    .map((from, index, all) => ({ from, to: all[index + 1] ?? lastStop + 1, ...standing(strand, from) }))
    .filter((stretch) => stretch.held);
}

function curveOf(strand) {
  const height = (stop) => 100 - strand.thousandths[stop - strand.from] / 10;
  const shapes = [], marks = [];
  for (const { from, to, withheld } of stretchesOf(strand)) {
    const points = [];
    for (let stop = from; stop < to; stop++) points.push([100 * across(stop), height(stop)]);
    const after = to <= lastStop ? standing(strand, to) : {};
    const level = height(after.held ? to : to - 1);
    points.push([100 * across(to), level]);
    const line = points.map(([x, y]) => `${x.toFixed(2)},${y.toFixed(1)}`).join(" ");
    const tone = canonOf(strand.claim, from).tone;
    shapes.push(svg("g", { class: tone },
      svg("polygon", { points: `${100 * across(from)},100 ${line} ${100 * across(to)},100` }),
      svg("polyline", { points: line })));
    if (withheld) marks.push(html("i", { class: `withheld ${tone}`, style: `left:${percent(across(from))};width:${percent(across(to) - across(from))}` }));
    if (after.ended) marks.push(html("i", { class: "end", style: `left:${percent(across(to))};top:${level}%` }, after.ended === "forgotten" ? "×" : "■"));
  }
  return chartOf(shapes, marks);
}

const axis = () => html("span", { class: "axis quiet", "aria-hidden": "true" },
  html("span", {}, `${unit} ${ticks[0]}`), html("span", {}, String(ticks[lastStop])));

// A line through some runs, which holds each value until the next. `height` is from 0 at the top to 100.
function stepsOf(runs, height, attributes = {}) {
  const points = runs.flatMap(([from, value], index) => (value === null ? []
    : [from, runs[index + 1]?.[0] ?? lastStop + 1].map((stop) => `${(100 * across(stop)).toFixed(2)},${height(value).toFixed(1)}`)));
  return svg("polyline", { points: points.join(" "), ...attributes });
}

const chartOf = (shapes, ...marks) => html("span", { class: "curve", "aria-hidden": "true" },
  svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, shapes), marks);

function curveRow(person, strand) {
  const reading = html("span", { class: "reading small" });
  const row = html("button", { type: "button", class: "strand", "data-key": `${strand.claim} ${person.id}`, click: () => select(person.id, strand.claim) },
    html("bdi", { class: "small" }, capital(said(strand.claim))), curveOf(strand), reading);
  readings.push(() => {
    const now = standing(strand), canon = canonOf(strand.claim);
    fill(reading, now.held
      ? [html("b", { class: `toned ${canon.tone}` }, canon.sign), ` ${figure(now.confidence)}`, now.withheld && html("small", { class: "quiet" }, now.state)]
      : html("span", { class: "quiet" }, now.ended ? inWords(now) : "·"));
    row.setAttribute("aria-pressed", person.id === view.who && strand.claim === view.claim);
  });
  return row;
}

function drawCurves() {
  readings = [];
  const own = (strand) => strand.source.length > 0 && matchesSearch(strand.claim);
  const holders = castShown().map((person) => [person, person.strands.filter(own)]).filter(([, strands]) => strands.length);
  fill(byId("curves"), holders.slice(0, charactersShown).map(([person, strands]) => {
    const shown = curvesShown.get(person) ?? CURVES_AT_A_TIME;
    return html("figure", { "data-holder": person.id },
      html("figcaption", { class: "strand" }, html("h3", {}, nameOf(person.id)), axis()),
      strands.slice(0, shown).map((strand) => curveRow(person, strand)),
      html("div", { class: "more" }, moreButton(shown, strands.length, "belief", () => {
        curvesShown.set(person, shown * 4);
        drawCurves();
      }, person.id)));
  }), !holders.length && html("p", { class: "quiet" }, "There are no beliefs to draw."));
  fill(byId("curves-more"), moreButton(charactersShown, holders.length, "character", () => {
    charactersShown += CHARACTERS_AT_A_TIME;
    drawCurves();
  }));
  paintCurves();
}

function paintCurves() {
  document.querySelector("main").style.setProperty("--now", percent(across(view.stop)));
  for (const read of readings) read();
}

byId("search").addEventListener("input", drawCurves);
painters.push(paintCurves);
