// Why the chosen character holds the chosen claim, and the tree of who told whom.

const BRANCHES_AT_A_TIME = 24;
let branchesShown = BRANCHES_AT_A_TIME;
const toldBy = Map.groupBy(tellings, (telling) => telling.parent);
const tellingsOf = Map.groupBy(tellings, (telling) => telling.claim);

// From the holder back to the origin, as `why` gives it.
function chainOf(strand, stop = view.stop) {
  const chain = [];
  if (strand && standing(strand, stop).state !== "public") {
    for (let at = valueAt(strand.source, stop)?.[0] ?? null; at !== null; at = tellings[at].parent) chain.push(tellings[at]);
  }
  return chain;
}

function verdictOn(person, claim) {
  const strand = person.holds.get(claim), now = standing(strand), who = nameOf(person.id);
  if (now.state === "public") return [`${who} knows it: it is a public fact.`];
  if (now.held) {
    const held = `${who} ${valueAt(strand.source)[1]} it, at confidence ${figure(now.confidence)}`;
    return [now.withheld ? `${held}, but it is ${now.state}, and out of reach.` : `${held}.`];
  }
  const others = versions.get(story.rows[claim].topic).filter((other) => {
    const instead = standing(person.holds.get(other));
    return instead.held && !instead.withheld;
  });
  const later = strand?.notes.find(([tick, kind]) => kind === "learned" && tick > ticks[view.stop]);
  return [
    `${who} ${now.ended ? "no longer holds" : "does not hold"} it.`,
    others.length > 0 && ` On this matter ${who} holds ${others.map(quote).join(" and ")}.`,
    later && ` ${who} comes to hold it on ${unit} ${later[0]}.`,
  ];
}

function historyOf(strand) {
  const lines = [], notes = (strand?.notes ?? []).filter(([tick]) => tick <= ticks[view.stop]);
  notes.forEach(([tick, kind, phrase], index) => {
    if (kind === "echo" && notes[index - 1]?.[1] === "echo") {
      const line = lines.at(-1);
      line.echoes += 1;
      Object.assign(line, { when: `${line.tick}–${tick}`, text: `Heard it again ${line.echoes} times.` });
    } else {
      lines.push({ tick, kind, when: tick, echoes: 1, text: `${capital(story.phrases[phrase])}.` });
    }
  });
  const now = standing(strand), last = notes.findLast((note) => note[3] !== null)?.[3];
  if (now.held && now.state !== "public" && !strand.unnoted && last !== undefined && figure(last) !== figure(now.confidence)) {
    const verb = now.confidence < last ? "faded" : "risen";
    lines.push({ when: ticks[view.stop], text: `By now it has ${verb} from ${figure(last)} to ${figure(now.confidence)}.` });
  }
  return lines.length > 0 && html("ol", { id: "history" }, lines.map((line) =>
    html("li", {}, html("span", { class: "quiet" }, `${unit} ${line.when}`), html("span", { class: line.kind === "lie" && "toned is-false" }, line.text))));
}

function twistsIn(chain) {
  return chain.filter((link) => link.twist).map((link) => html("p", { class: "twist is-false" },
    link.twist === "lie"
      ? `What ${nameOf(link.speaker)} told ${nameOf(link.holder)} on ${unit} ${link.tick} was a lie.`
      : `In telling ${nameOf(link.holder)} on ${unit} ${link.tick}, ${nameOf(link.speaker)} misremembered ${quote(tellings[link.parent].claim)}.`));
}

const isOver = ({ ending }) => ending !== null && ending[0] <= ticks[view.stop];

function leaf(telling, onChain) {
  const { holder, claim, ending } = telling, canon = canonOf(claim);
  const strand = cast.get(holder)?.holds.get(claim);
  const over = isOver(telling);
  const now = over ? {} : standing(strand);
  const newWords = claim !== (telling.parent === null ? view.claim : tellings[telling.parent].claim);
  const name = [html("b", { class: `toned ${canon.tone}`, title: canon.word }, canon.sign), " ", html("bdi", {}, nameOf(holder))];
  return html("div", { class: `leaf${over ? " over" : ""}${onChain ? " on-chain" : ""}` },
    strand
      ? html("button", { type: "button", class: "who", "data-key": `leaf ${telling.id}`, click: () => show({ who: holder, claim }) }, name)
      : html("span", { class: "who" }, name),
    " ",
    html("span", { class: "quiet small" }, [
      ...(telling.how === "authored" && telling.tick === 0 ? ["from the start"] : [telling.how !== "told" && telling.how, `${unit} ${telling.tick}`]),
      over ? ENDINGS[ending[1]] : now.held && inWords(now),
    ].filter(Boolean).join(" · ")),
    telling.twist === "misremembered" && [" ", html("span", { class: "tag is-false" }, "garbled")],
    newWords && html("div", { class: "version small" }, quote(claim)));
}

function treeOf(claim, chain) {
  const onChain = new Set(chain);
  const topic = versions.get(story.rows[claim].topic);
  // Every telling of the matter, with what led to it and what came of it.
  const found = new Set(topic.flatMap((version) => tellingsOf.get(version) ?? []).filter(soFar));
  for (const telling of found) for (const next of toldBy.get(telling.id) ?? []) if (soFar(next)) found.add(next);
  for (const telling of found) if (telling.parent !== null) found.add(tellings[telling.parent]);
  const byTime = (a, b) => a.tick - b.tick || a.id - b.id;
  const drawn = new Set(chain.slice(0, 5 * branchesShown));
  // When there are too many, those who hold it now and those who spread it come first.
  const dull = (telling) => 2 * isOver(telling) + (telling.parent === null && !toldBy.has(telling.id));
  for (const telling of [...found].sort((a, b) => dull(a) - dull(b) || byTime(a, b))) {
    if (drawn.size >= branchesShown) break;
    for (let link = telling, room = branchesShown; link && !drawn.has(link) && room--; link = tellings[link.parent]) drawn.add(link);
  }

  const children = Map.groupBy([...drawn].sort(byTime), (telling) => (drawn.has(tellings[telling.parent]) ? telling.parent : null));
  const branch = (telling) => html("li", { "data-holder": telling.holder, class: onChain.has(telling) && "chain" },
    leaf(telling, onChain.has(telling)),
    children.has(telling.id) && html("ul", {}, children.get(telling.id).map(branch)));
  // A liar holds nothing, so has no link of its own to hang its hearers from.
  const roots = Map.groupBy(children.get(null) ?? [], (root) => (root.how === "told" && root.speaker ? `${root.twist === "lie"} ${root.speaker}` : root));
  const trunk = ([key, group]) => (typeof key !== "string" ? branch(key) : html("li", {},
    html("div", { class: `leaf${group.some((root) => onChain.has(root)) ? " on-chain" : ""}` },
      html("bdi", { class: "who" }, nameOf(group[0].speaker)), " ",
      group[0].twist === "lie" ? html("span", { class: "tag is-false" }, "lied") : html("span", { class: "quiet small" }, "told it")),
    html("ul", {}, group.map(branch))));
  const undrawn = topic.reduce((sum, version) => sum + story.rows[version].undrawn, 0);
  return [
    drawn.size ? html("div", { class: "scroll" }, html("ul", { id: "tree" }, [...roots].map(trunk))) : html("p", { class: "quiet" }, "Nobody has had it from anybody yet."),
    html("div", { class: "more" }, moreButton(drawn.size, found.size, "link", () => {
      branchesShown *= 2;
      paintWhy();
    })),
    undrawn > 0 && html("p", { class: "quiet small" }, `The page had no room for ${counted(undrawn, "more link")}. The chosen character’s own chain is whole.`),
  ];
}

function paintWhy() {
  const person = cast.get(view.who), claim = view.claim;
  if (!person || !story.rows[claim]) {
    fill(byId("why"), html("h2", {}, "Why"), html("p", { class: "quiet" }, "There are no beliefs to explain."));
    return;
  }
  const strand = person.holds.get(claim), chain = chainOf(strand), canon = canonOf(claim);
  const truth = { agrees: "It is true.", "no-canon": "Canon is silent on it." }[canon.verdict] ?? `It is false. In truth, ${quote(canon.instead)}.`;
  fill(byId("why"),
    html("p", { class: "label" }, `Why · ${nameOf(person.id)} · ${unit} ${ticks[view.stop]}`),
    html("h2", {}, inQuotes(capital(said(claim)))),
    html("p", { id: "truth", class: `toned ${canon.tone}` }, `${canon.sign} ${truth}`),
    html("p", { id: "verdict" }, verdictOn(person, claim)),
    strand?.thousandths.length > 0 && html("div", { class: "large" }, curveOf(strand), axis()),
    historyOf(strand),
    strand?.unnoted > 0 && html("p", { class: "quiet small" }, `The page had no room for ${counted(strand.unnoted, "more line")} of this history.`),
    twistsIn(chain),
    proofOf(chain),
    html("h3", { class: "label" }, "Who told whom"),
    treeOf(claim, chain));
}

// The page opens on the belief with most of a story to it.
function mostTelling() {
  let best = { score: -1, who: castShown()[0]?.id, claim: 0 };
  for (const person of castShown()) {
    for (const strand of person.strands) {
      const chain = chainOf(strand), now = standing(strand);
      const score = Math.min(chain.length, 4) + 2 * chain.some((link) => link.twist) + 2 * proofs.has(chain.at(-1)?.id)
        + (now.held ? 3 + 3 * (canonOf(strand.claim).verdict === "contradicts") : 0) + Boolean(now.withheld);
      if (score > best.score) best = { score, who: person.id, claim: strand.claim };
    }
  }
  return { who: best.who, claim: best.claim };
}

painters.push(paintWhy);
