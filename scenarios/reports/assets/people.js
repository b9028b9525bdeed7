// Who is where, and each character's mood and relationships.

const BONDS_AT_A_TIME = 6;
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
    return html("li", { class: `chip${person.id === (view.only ?? view.who) ? " chosen" : ""}` },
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

const trend = (now, before) => html("span", { class: "trend" }, before === undefined || now === before ? "" : now > before ? "▲" : "▼");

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
  const people = castShown().filter((person) => person.mood.length || person.bonds.length);
  fill(byId("people"), people.slice(0, peopleShown).map((person) => {
    const mood = moodOf(person), bonds = bondsOf(person);
    return html("div", { "data-holder": person.id }, html("h3", {}, nameOf(person.id)), mood, mood && moodOverTime(person), bonds,
      !mood && !bonds && html("p", { class: "quiet small" }, "No relationships yet."));
  }), !people.length && html("p", { class: "quiet" }, "Nobody here has a mood or a relationship."));
  fill(byId("people-more"), moreButton(peopleShown, people.length, "character", () => {
    peopleShown += CHARACTERS_AT_A_TIME;
    paintPeople();
  }));
}

painters.push(paintPlaces, paintPeople);
