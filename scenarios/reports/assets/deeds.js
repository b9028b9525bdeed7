// What characters chose to do, each action opening into its reasons and premises; and the arcs.

const DEEDS_AT_A_TIME = 20;
const deedsById = new Map(story.deeds.map((deed) => [deed.id, deed]));
let deedsShown = DEEDS_AT_A_TIME;

// For each link, once it is known, whether a lie lies beneath it.
const liesBeneath = new Map([[null, false]]);
function restsOnALie(first) {
  for (const waiting = [first]; waiting.length; ) {
    const at = waiting.at(-1), isNew = !liesBeneath.has(at);
    const below = at === null ? [] : [tellings[at].parent, ...(proofs.get(at)?.premises ?? []).map(([, link]) => link)];
    if (isNew) liesBeneath.set(at, tellings[at].twist === "lie");
    const unknown = below.find((link) => !liesBeneath.has(link));
    if (unknown !== undefined) {
      waiting.push(unknown);
      continue;
    }
    if (below.some((link) => liesBeneath.get(link))) liesBeneath.set(at, true);
    waiting.pop();
  }
  return liesBeneath.get(first);
}

function goToDeed(deed) {
  opened.add(`deed ${deed.id}`);
  if (!deed.who.some(isShown)) showOnly(null);
  byId("which-action").value = deed.action;
  deedsShown = story.deeds.length;
  show({ stop: Math.max(view.stop, stopOf(deed.tick)) });
  byId("actions").querySelector(`[data-key="${CSS.escape(`deed ${deed.id}`)}"]`).focus();
}

const deedLink = (id, text) => deedsById.has(id) && html("button", { type: "button", class: "small", click: () => goToDeed(deedsById.get(id)) }, text);

function whyDeed(deed) {
  const room = { lines: LINES_OPEN_AT_FIRST };
  const parts = present([
    deed.unmet && html("p", {}, `It was in vain: it needed ${inQuotes(deed.unmet)}.`),
    deed.reasons.length > 0 && html("ul", { class: "reasons" }, deed.reasons.map(([text, weight]) =>
      html("li", {}, html("b", { class: "number" }, `${weight < 0 ? "−" : "+"}${figure(Math.abs(weight))}`), " ", html("bdi", {}, capital(text))))),
    deed.causes.map(([id, tick, text]) => html("p", {}, `Behind it, on ${unit} ${tick}: `, deedLink(id, text) || `${text}.`)),
    deed.premises.length > 0 && [
      html("h3", { class: "label" }, "It rested on"),
      html("div", { class: "scroll" }, html("ul", { class: "proof" }, deed.premises.map(([claim, link]) => proofStep(claim, link, room)))),
    ],
  ]);
  return parts.length ? parts : html("p", { class: "quiet" }, "It rested on no belief, and had no reason but its own weight.");
}

function deedLine(deed) {
  return html("li", { "data-event": deed.id }, fold(`deed ${deed.id}`, [
    html("span", { class: "quiet small" }, `${unit} ${deed.tick}`), " ", html("bdi", {}, deed.text),
    deed.unmet && [" ", html("span", { class: "tag is-open" }, "in vain")],
    deed.premises.some(([, link]) => restsOnALie(link)) && [" ", html("span", { class: "tag is-false" }, "rests on a lie")],
  ], () => whyDeed(deed)));
}

function paintDeeds() {
  const isWanted = (it) => soFar(it) && (view.only === null || it.who.includes(view.only)), action = byId("which-action").value;
  fill(byId("arcs"), story.arcs.filter(isWanted).map((arc) => html("li", {},
    html("span", { class: "label" }, arc.arc), " ", html("bdi", {}, arc.text),
    arc.events.map((id) => deedsById.has(id) && [" ", deedLink(id, `Why “${deedsById.get(id).action}”?`)]))));
  const deeds = story.deeds.filter((deed) => isWanted(deed) && (!action || deed.action === action)).reverse();
  fill(byId("actions"), deeds.length ? deeds.slice(0, deedsShown).map(deedLine) : html("li", { class: "quiet" }, view.only === null && !action ? "Nobody has acted yet." : "No such action yet."));
  fill(byId("actions-more"), moreButton(deedsShown, deeds.length, "action", () => {
    deedsShown *= 2;
    paintDeeds();
  }));
}

if (story.deeds.length || story.arcs.length) {
  const kinds = [...new Set(story.deeds.map((deed) => deed.action))].sort();
  build(byId("which-action"), { change: paintDeeds }, kinds.map((kind) => html("option", { value: kind }, kind)));
  painters.push(paintDeeds);
}
