// Each memory in the words that it has by now, opening into how it was made, changed and lost.

const MEMORIES_AT_A_TIME = 12;
let memoriesShown = MEMORIES_AT_A_TIME;
const memories = story.cast.flatMap((person) => person.memories.map((memory) => ({ ...memory, holder: person.id })))
  .sort((a, b) => a.versions[0].tick - b.versions[0].tick).reverse();
const memoriesById = new Map(memories.map((memory) => [memory.id, memory]));
const isLoss = (version) => "lost" in version;
const wordsOf = (version) => story.phrases[version.words];

function versionInWords(version, before) {
  if (isLoss(version)) {
    const summary = memoriesById.get(version.into)?.versions[0];
    if (summary) return `Merged into the summary ${inQuotes(wordsOf(summary))}`;
    return version.lost === "faded" ? "It faded away." : version.lost ? `Forgotten: ${version.lost}` : "Forgotten.";
  }
  const isNew = (key) => String(version[key]) !== String(before?.[key] ?? "");
  return [
    isNew("words") ? `${before ? "Reworded" : version.version > 1 ? "By then" : "Made"}: ${inQuotes(wordsOf(version))}` : "Revised.",
    html("div", { class: "quiet" }, `Salience ${figure(version.salience)}`, isNew("tags") && ` · tags: ${version.tags.join(", ") || "none"}`),
    isNew("from") && version.from.map((event) => html("div", { class: "quiet" }, `From: ${story.phrases[event]}`)),
  ];
}

function memoryLine(memory) {
  const versions = memory.versions.filter(soFar), last = versions.at(-1), worded = versions.filter((it) => !isLoss(it));
  const withheld = valueAt(memory.withheld), end = memory.versions.find(isLoss);
  const tag = (text, tone = "") => [" ", html("span", { class: `tag ${tone}` }, text)];
  const hatches = memory.withheld.map(([from, is], index) => is && html("i", {
    class: "withheld", style: `left:${percent(across(from))};width:${percent(across(memory.withheld[index + 1]?.[0] ?? lastStop + 1) - across(from))}`,
  }));
  const level = (salience) => 100 - 100 * Math.min(1, salience), lastLevel = level(memory.salience.findLast(([, it]) => it !== null)?.[1] ?? 0);
  const summary = html("span", { class: "strand" },
    html("span", {}, html("b", {}, nameOf(memory.holder)), " · ", html("bdi", { class: "words" }, wordsOf(worded.at(-1))),
      memory.pinned && tag("pinned"), worded.some((it) => it.words !== worded[0].words) && tag("reworded"),
      withheld && tag("out of reach", "is-false"), isLoss(last) && tag(last.into ? "merged" : "forgotten", "is-false")),
    chartOf(stepsOf(memory.salience, level), hatches,
      end && html("i", { class: "end", style: `left:${percent(across(stopOf(end.tick)))};top:${lastLevel}%` }, end.into ? "■" : "×")),
    html("span", { class: "reading small" }, isLoss(last) ? "·" : figure(valueAt(memory.salience) ?? 0)));
  return html("li", { "data-memory": memory.id, class: `is-open${isLoss(last) ? " lost" : ""}` }, fold(`memory ${memory.id}`, summary, () => [
    html("ol", { class: "versions" }, versions.map((version, index) =>
      html("li", {}, html("span", { class: "quiet" }, `${unit} ${version.tick}`), html("div", {}, versionInWords(version, versions[index - 1]))))),
    memory.claims.length > 0 && html("p", {}, `It names ${memory.claims.map((claim) => inQuotes(story.phrases[claim])).join(" and ")}.`,
      withheld && ` ${nameOf(memory.holder)} cannot recall it while a claim that it names is buried or lost.`),
    html("p", { class: "quiet small" }, `${capital(memory.type)} memory `, html("code", {}, memory.id)),
  ]));
}

function paintMemories() {
  const textOf = ({ id, versions }) => [id, ...versions.filter(soFar).map((it) => (isLoss(it) ? it.lost : `${wordsOf(it)} ${it.tags.join(" ")}`))].join(" ");
  const made = memories.filter((memory) => isShown(memory.holder) && soFar(memory.versions[0]));
  const found = made.filter((memory) => hasWords(textOf(memory), byId("memory-search")));
  fill(byId("memories"), found.slice(0, memoriesShown).map(memoryLine),
    !found.length && html("li", { class: "quiet" }, made.length ? "No memory matches." : "No memories yet."));
  fill(byId("memories-more"), moreButton(memoriesShown, found.length, "memory", () => {
    memoriesShown *= 2;
    paintMemories();
  }));
}

byId("memory-search").addEventListener("input", paintMemories);
painters.push(paintMemories);
