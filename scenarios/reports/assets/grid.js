// The grid of claims by character, against canon.

const ROWS_AT_A_TIME = Math.max(10, Math.min(60, Math.floor(800 / Math.max(1, cast.size))));
let rowsShown = ROWS_AT_A_TIME;

const withinReach = (claim) => castShown().filter((person) => {
  const now = standing(person.holds.get(claim));
  return now.held && !now.withheld && valueAt(person.where)?.[0] !== "retired";
});

function falseHolders(claim) {
  if (canonOf(claim).verdict !== "contradicts") return 0;
  return story.singledOut || view.only !== null ? withinReach(claim).length : valueAt(story.rows[claim].holders);
}

const matchesSearch = (claim) => hasWords(story.claims[claim].join(" "), byId("search"));
const concerns = (claim) => view.only === null || cast.get(view.only).holds.has(claim);

function gridCell(person, claim, canon) {
  const strand = person.holds.get(claim);
  const now = standing(strand);
  const doubted = !now.held && !now.ended && strand?.notes.some(([tick, kind]) => kind === "dismissed" && tick <= ticks[view.stop]);
  const words = doubted ? ENDINGS.dismissed : inWords(now);
  const label = `${nameOf(person.id)}, ${said(claim)}: ${words}${now.held ? `, ${canon.word}` : ""}`;
  const face = now.held
    ? html("span", { class: `cell held ${canon.tone}${now.withheld ? " withheld" : ""}`, style: `--strength:${now.confidence}` },
      html("span", {}, html("b", {}, canon.sign), now.state === "public" ? " public" : ` ${figure(now.confidence)}`))
    : html("span", { class: "cell gone" }, doubted ? "dismissed" : now.ended ? words : "·");
  return html("td", {
    role: "gridcell", tabindex: -1, title: label, "aria-label": label, "data-key": `${claim} ${person.id}`,
    "aria-selected": String(person.id === view.who && claim === view.claim),
    click: () => select(person.id, claim),
  }, face);
}

function gridRow(claim, index, claims) {
  const row = story.rows[claim], canon = canonOf(claim);
  const sameMatter = index > 0 && story.rows[claims[index - 1]].topic === row.topic;
  return html("tr", { class: sameMatter && "same-matter" },
    html("th", { scope: "row", title: story.claims[claim][0] },
      html("bdi", {}, capital(said(claim))), " ",
      canon.visibility && canon.visibility !== "ordinary" && html("span", { class: "tag" }, canon.visibility)),
    html("td", { class: `verdict toned ${canon.tone}` }, canon.verdict === "no-canon" ? "? silent" : `${canon.sign} ${canon.word}`),
    cast.size < story.castSize && html("td", { class: "verdict number" },
      canon.visibility === "public" ? "public" : valueAt(row.holders).toLocaleString("en")),
    castShown().map((person) => gridCell(person, claim, canon)));
}

function paintGrid() {
  const all = [...story.rows.keys()];
  const wrong = all.map(falseHolders);
  const claims = all.filter((claim) => concerns(claim) && matchesSearch(claim) && (wrong[claim] || !byId("only-false").checked));
  const total = wrong.reduce((sum, count) => sum + count, 0);
  const among = view.only !== null ? ` held by ${nameOf(view.only)}` : cast.size === story.castSize ? "" : story.singledOut ? " among those shown" : " across the whole cast";
  fill(byId("tally"), `On ${unit} ${ticks[view.stop]}: `,
    total ? html("span", { class: "toned is-false" }, counted(total, "false belief")) : "no false beliefs", among, ".",
    !claims.length && (all.length ? " No claim matches." : " Nobody holds anything in this story."));
  byId("grid").hidden = !claims.length;
  fill(byId("grid"),
    html("thead", {}, html("tr", {},
      html("th", { scope: "col", class: "label" }, "Claim"),
      html("th", { scope: "col", class: "label" }, "Canon"),
      cast.size < story.castSize && html("th", { scope: "col", class: "label" }, "Held by"),
      castShown().map((person) => html("th", {
        scope: "col", title: nameOf(person.id), style: `width:${percent(Math.min(0.25, 0.62 / castShown().length))}`, class: `person${valueAt(person.where)?.[0] === "retired" ? " retired" : ""}`,
      }, html("bdi", {}, nameOf(person.id)))))),
    html("tbody", {}, claims.slice(0, rowsShown).map(gridRow)));
  // The grid is one stop for the Tab key, and the arrows move within it.
  const cells = byId("grid");
  (cells.querySelector("[aria-selected=true]") ?? cells.querySelector("[role=gridcell]"))?.setAttribute("tabindex", 0);
  fill(byId("grid-more"), moreButton(rowsShown, claims.length, "claim", () => {
    rowsShown += ROWS_AT_A_TIME;
    paintGrid();
  }));
}

byId("grid").addEventListener("keydown", (event) => {
  const cell = event.target, row = cell.parentElement;
  const beside = (other) => other?.cells[cell.cellIndex];
  const target = {
    ArrowLeft: cell.previousElementSibling, ArrowRight: cell.nextElementSibling,
    ArrowUp: beside(row.previousElementSibling), ArrowDown: beside(row.nextElementSibling),
    Home: row.querySelector("[role=gridcell]"), End: row.lastElementChild, Enter: cell, " ": cell,
  };
  if (!Object.hasOwn(target, event.key) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = target[event.key];
  if (!next?.dataset.key) return;
  const [claim, who] = next.dataset.key.split(" ");
  next.focus();
  if (next === cell) select(who, Number(claim));
  else show({ who, claim: Number(claim) });
});
byId("only-false").addEventListener("change", paintGrid);
byId("search").addEventListener("input", paintGrid);
painters.push(paintGrid);
