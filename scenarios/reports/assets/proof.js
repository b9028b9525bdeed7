// A conclusion, opened into its premises, and each of those back to a sighting or a lie.

const LINES_OPEN_AT_FIRST = 40;
const proofs = new Map(story.proofs.map(([telling, rule, premises]) => [telling, { rule, premises }]));
const noticings = new Map(story.noticings);
const WAYS = {
  witnessed: "witnessed it", told: "was told it", revealed: "had it revealed",
  authored: "was given it by the story", inferred: "worked it out", evidence: "found evidence of it",
};

function wayOf(link) {
  const who = nameOf(link.holder), rule = proofs.get(link.id)?.rule;
  const way = rule ? `${who} concluded it by the rule “${rule}”`
    : link.speaker === link.holder ? `${who} said it`
    : link.how === "told" && link.speaker ? `${nameOf(link.speaker)} told ${who}` : `${who} ${WAYS[link.how]}`;
  return [
    html("span", { class: "quiet small" }, `${way}${noticings.has(link.id) ? ` ${noticings.get(link.id)}` : ""} · ${unit} ${link.tick}`),
    link.twist && [" ", html("span", { class: "tag is-false" }, link.twist === "lie" ? "a lie" : "garbled")],
  ];
}

// Premises are shared, so a proof drawn whole could be vast. Past `room`, a step is drawn when it is opened.
function proofStep(claim, at, room) {
  const chain = [], canon = canonOf(claim);
  for (; at !== null; at = tellings[at].parent) chain.push(tellings[at]);
  const line = [
    story.rows[claim] && [html("b", { class: `toned ${canon.tone}`, title: canon.word }, canon.sign), " "],
    html("bdi", {}, capital(said(claim))),
    chain.length ? chain.map((link) => html("span", { class: "way" }, wayOf(link))) : html("span", { class: "way quiet small" }, "A public fact"),
  ];
  const proof = proofs.get(chain.at(-1)?.id);
  room.lines -= 1;
  if (!proof || proof.premises?.length === 0) return html("li", {}, line);
  const below = html("ul");
  const open = (left) => below.childElementCount || fill(below,
    proof.premises?.map(([premise, link]) => proofStep(premise, link, left))
      ?? html("li", { class: "quiet small" }, "The page had no room for its premises."));
  const isOpen = room.lines > 0;
  if (isOpen) open(room);
  return html("li", {}, html("details", { open: isOpen && "", toggle: () => open({ lines: 0 }) }, html("summary", {}, line), below));
}

function proofOf(chain) {
  return proofs.has(chain.at(-1)?.id) && [
    html("h3", { class: "label" }, "Proof"),
    html("div", { class: "scroll" }, html("ul", { id: "proof", class: "proof" }, proofStep(chain[0].claim, chain[0].id, { lines: LINES_OPEN_AT_FIRST }))),
  ];
}
