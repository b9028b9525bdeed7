// A mood as it stands, its course over the story, and what moved it.

const MOODS = [["valence", "unhappy", "happy"], ["arousal", "calm", "agitated"], ["dominance", "powerless", "in control"]];

function moodOf(person) {
  const mood = valueAt(person.mood), before = valueAt(person.mood, view.stop - 1) ?? [];
  return mood && MOODS.map(([dimension, low, high], index) => {
    const value = mood[index];
    return html("div", { class: "mood small", title: dimension },
      html("span", { class: value < -0.15 ? "felt" : "quiet" }, low),
      html("span", { class: "gauge" }, html("i", { style: `left:${percent(0.5 + Math.min(value, 0) / 2)};width:${percent(Math.abs(value) / 2)}` })),
      html("span", { class: value > 0.15 ? "felt" : "quiet" }, high),
      html("span", { class: "number" }, signed(value), trend(value, before[index])));
  });
}

const MOVES_AT_A_TIME = 3;
const movesShown = new Map();

function moveLine(move) {
  const text = story.phrases[move.text];
  const shifts = MOODS.flatMap(([dimension], index) => (move.by[index] ? `${dimension} ${signed(move.by[index])}` : []));
  return html("li", {},
    html("span", { class: "quiet" }, `${unit} ${move.tick}`), " ", html("b", {}, shifts.join(", ") || "a very small change"),
    html("div", {}, move.how === "feel" && ["Set by ", html("code", {}, "feel"), text ? ", after: " : "."],
      html("bdi", {}, text), " ", deedLink(move.deed, "Why?")));
}

function moodOverTime(person) {
  if (person.mood.length < 2 && !person.moves.length) return null;
  const moves = person.moves.filter(soFar).reverse(), shown = movesShown.get(person) ?? MOVES_AT_A_TIME;
  return html("div", { class: "course" },
    chartOf(MOODS.map(([dimension], index) => stepsOf(person.mood, (mood) => 50 - 50 * mood[index], { class: dimension }))), axis(),
    html("ul", { class: "moves small" }, moves.slice(0, shown).map(moveLine)),
    html("div", { class: "more" }, moreButton(shown, moves.length, "change", () => {
      movesShown.set(person, shown * 4);
      paintPeople();
    }, person.id)));
}
