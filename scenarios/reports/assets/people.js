// Who is where, what has just happened, and moods and relationships.

const NEWS_LINES = 60, BONDS_AT_A_TIME = 6;
const bondsShown = new Map();
let peopleShown = CHARACTERS_AT_A_TIME;

function paintPlaces() {
  const places = Map.groupBy(story.cast, (person) => {
    const [kind, space] = valueAt(person.where) ?? ["absent"];
    return kind === "in" ? `in ${space}` : kind;
  });
  const chip = (person) => {
    const now = valueAt(person.where), [kind, goal, arrives] = now;
    const moved = view.stop > 0 && String(valueAt(person.where, view.stop - 1)) !== String(now);
    return html("li", { class: `chip${person.id === view.who ? " chosen" : ""}` },
      moved && html("span", { title: "just arrived" }, "→ "), html("bdi", {}, nameOf(person.id)),
      kind === "travelling" && ` to ${nameOf(goal)}, by ${unit} ${arrives}`);
  };
  const room = (title, people, { count = people.length, capacity = null, exits = [], aside = false } = {}) =>
    html("div", { class: `room${aside ? " aside" : ""}` },
      html("h3", {}, html("bdi", {}, title), html("span", { class: "quiet small number" }, capacity === null ? count.toLocaleString("en") : `${count} of ${capacity}`)),
      html("ul", {}, people.map(chip),
        count > people.length && html("li", { class: "quiet small" }, `${people.length ? "and " : ""}${counted(count - people.length, "other")}`)),
      exits.length > 0 && html("p", { class: "quiet small" }, `Leads to ${exits.map(nameOf).join(", ")}`));
  const drawn = new Set(story.spaces.map((space) => `in ${space.id}`));
  const elsewhere = [...places].filter(([key]) => key.startsWith("in ") && !drawn.has(key));
  fill(byId("rooms"),
    story.spaces.map((space) => room(nameOf(space.id), places.get(`in ${space.id}`) ?? [], { ...space, count: valueAt(space.count) })),
    elsewhere.map(([key, people]) => room(nameOf(key.slice(3)), people)),
    Object.entries({ travelling: "On the way", off: "Off stage", retired: "Retired" })
      .map(([kind, title]) => places.has(kind) && room(title, places.get(kind), { aside: true })));
  fill(byId("surroundings"), valueAt(story.environment));
}

// For each stop, what happened since the one before: a kind, and a way to put it in words.
function gatherNews() {
  const news = ticks.map(() => []);
  const add = (tick, kind, words) => tick >= ticks[0] && news[stopOf(tick)].push([kind, words]);
  for (const { tick, phase, trigger } of story.milestones) {
    if (phase === null) add(tick, "trigger", () => `${trigger} fired.`);
    else add(tick, "phase", () => `“${phase}” began.`);
  }
  for (const [tick, kind, text] of story.events) add(tick, kind, () => text);
  for (const { holder, claim, tick, how, speaker, twist, ending } of tellings) {
    if (!cast.has(holder) && !cast.has(speaker)) continue;
    const outcome = ending?.[1] === "dismissed" ? ", and was not believed" : "";
    if (how !== "told" || !speaker) add(tick, how, () => `${nameOf(holder)}: ${quote(claim)}.`);
    else add(tick, { lie: "lie", misremembered: "garbled" }[twist] ?? "told", () => `${nameOf(speaker)} told ${nameOf(holder)} ${quote(claim)}${outcome}.`);
  }
  for (const person of story.cast) {
    for (const strand of person.strands) {
      for (const [stop, state] of strand.state) {
        const back = state === "available" && standing(strand, stop - 1).withheld;
        if (back || (state && state !== "available" && state !== "public")) {
          add(ticks[stop], back ? "recovered" : state, () => `${nameOf(person.id)}: ${quote(strand.claim)}.`);
        }
      }
    }
  }
  return news;
}
const news = gatherNews();

function paintNews() {
  const lines = [];
  for (let stop = view.stop; stop >= 0 && lines.length < NEWS_LINES; stop--) {
    const from = stop ? ticks[stop - 1] + 1 : ticks[0], unseen = news[stop].length - NEWS_LINES;
    if (!news[stop].length && stop < view.stop) continue;
    lines.push(
      html("li", { class: "when" }, `${capital(unit)} ${from < ticks[stop] ? `${from} to ` : ""}${ticks[stop]}`,
        !news[stop].length && html("span", { class: "quiet" }, " · nothing of note")),
      ...news[stop].slice(0, NEWS_LINES).map(([kind, words]) => html("li", { class: "line" },
        html("span", { class: `label${["lie", "garbled", "breach"].includes(kind) ? " toned is-false" : ""}` }, kind), html("span", {}, words()))),
      unseen > 0 && html("li", { class: "quiet" }, `… and ${unseen.toLocaleString("en")} more.`));
  }
  fill(byId("news"), lines);
}

const trend = (now, before) => html("span", { class: "trend" }, before === undefined || now === before ? "" : now > before ? "▲" : "▼");
const MOODS = [["valence", "unhappy", "happy"], ["arousal", "calm", "agitated"], ["dominance", "powerless", "in control"]];

function moodOf(person) {
  const mood = valueAt(person.mood), before = valueAt(person.mood, view.stop - 1) ?? [];
  return mood && MOODS.map(([dimension, low, high], index) => {
    const value = mood[index];
    return html("div", { class: "mood small", title: dimension },
      html("span", { class: value < -0.15 ? "felt" : "quiet" }, low),
      html("span", { class: "gauge" }, html("i", { style: `left:${percent(0.5 + Math.min(value, 0) / 2)};width:${percent(Math.abs(value) / 2)}` })),
      html("span", { class: value > 0.15 ? "felt" : "quiet" }, high),
      html("span", { class: "number" }, `${value > 0 ? "+" : value < 0 ? "−" : ""}${figure(Math.abs(value))}`, trend(value, before[index])));
  });
}

function bondsOf(person) {
  const bonds = person.bonds.filter((bond) => valueAt(bond.values));
  const shown = bondsShown.get(person) ?? BONDS_AT_A_TIME;
  const row = (bond) => {
    const [type, ...values] = valueAt(bond.values), [, ...before] = valueAt(bond.values, view.stop - 1) ?? [];
    return html("tr", {},
      html("th", { scope: "row" }, html("bdi", {}, nameOf(bond.toward)), type && html("span", { class: "quiet" }, ` ${type}`)),
      values.map((value, index) => html("td", { class: "number" }, figure(value), trend(value, before[index]),
        html("span", { class: "meter" }, html("i", { style: `width:${percent(value)}` })))));
  };
  return bonds.length > 0 && [
    html("table", { class: "bonds small" },
      html("tr", {}, ["toward", "trust", "strength", "intimacy"].map((title) => html("th", { scope: "col", class: "quiet" }, title))),
      bonds.slice(0, shown).map(row)),
    html("div", { class: "more" }, moreButton(shown, bonds.length, "relationship", () => {
      bondsShown.set(person, Infinity);
      paintPeople();
    }, person.id)),
  ];
}

function paintPeople() {
  const people = story.cast.filter((person) => person.mood.length || person.bonds.length);
  fill(byId("people"), people.slice(0, peopleShown).map((person) => {
    const mood = moodOf(person), bonds = bondsOf(person);
    return html("div", { "data-holder": person.id }, html("h3", {}, nameOf(person.id)), mood, bonds,
      !mood && !bonds && html("p", { class: "quiet small" }, "No relationships yet."));
  }), !people.length && html("p", { class: "quiet" }, "Nobody here has a mood or a relationship."));
  fill(byId("people-more"), moreButton(peopleShown, people.length, "character", () => {
    peopleShown += CHARACTERS_AT_A_TIME;
    paintPeople();
  }));
}

painters.push(paintPlaces, paintNews, paintPeople);
