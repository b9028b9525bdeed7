// The slider, the phases along it, and the filter by character.

const slider = byId("slider");
let player = null;

const goTo = (stop) => show({ stop: Math.max(0, Math.min(lastStop, stop)) });

function setPlaying(playing) {
  clearInterval(player);
  if (playing && view.stop === lastStop) goTo(0);
  player = playing ? setInterval(() => {
    goTo(view.stop + 1);
    if (view.stop === lastStop) setPlaying(false);
  }, Math.max(120, Math.min(900, 15000 / ticks.length))) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function drawBand() {
  const along = (stop) => Math.max(0, Math.min(1, stop / Math.max(1, lastStop)));
  fill(byId("band"), story.phase.map(([from, phase], index) => {
    const start = from ? along(from - 0.5) : 0, next = story.phase[index + 1];
    const width = (next ? along(next[0] - 0.5) : 1) - start;
    return html("span", { title: `${phase}, from ${unit} ${ticks[from]}`, style: `left:${percent(start)};width:${percent(width)}`, click: () => goTo(from) }, phase);
  }), story.milestones.filter((mark) => mark.trigger !== null).map((mark) => html("i", {
    title: `${unit} ${mark.tick}: ${mark.trigger} fired`, style: `left:${percent(along(stopOf(mark.tick)))}`, click: () => goTo(stopOf(mark.tick)),
  })));
}

function paintClock() {
  const tick = ticks[view.stop], phase = valueAt(story.phase);
  const daily = story.times.every((time) => time.slice(10) === story.times[0].slice(10));
  const time = story.times[view.stop].slice(0, daily ? 10 : 16).replace("T", " ");
  slider.value = view.stop;
  slider.setAttribute("aria-valuetext", `${unit} ${tick}, ${phase}`);
  fill(byId("now"), `${capital(unit)} ${tick}`);
  fill(byId("about-now"), `${time} · ${phase}`);
  const current = story.phase.findLastIndex(([from]) => from <= view.stop);
  byId("band").querySelectorAll("span").forEach((part, index) => part.classList.toggle("current", index === current));
  for (const item of byId("milestones").children) item.classList.toggle("to-come", item.dataset.tick > tick);
}

// A name that has no room is left out rather than cut. The current one is always beside the date.
function fitBand() {
  for (const part of byId("band").querySelectorAll("span")) part.classList.toggle("narrow", part.scrollWidth > part.clientWidth);
}

function showOnly(only) {
  byId("only").value = only ?? "";
  view.only = only;
  if (only !== null && view.who !== only) Object.assign(view, mostTelling());
  drawCurves();
}

slider.addEventListener("input", () => goTo(slider.valueAsNumber));
byId("earlier").addEventListener("click", () => goTo(view.stop - 1));
byId("later").addEventListener("click", () => goTo(view.stop + 1));
byId("play").addEventListener("click", () => setPlaying(!player));
for (const item of byId("milestones").querySelectorAll("[data-tick]")) {
  item.querySelector("button").addEventListener("click", () => goTo(stopOf(Number(item.dataset.tick))));
}
document.addEventListener("keydown", (event) => {
  if (event.target.type === "search" || event.metaKey) return;
  if (event.key === "[" || event.key === "]") goTo(view.stop + (event.key === "]" ? 1 : -1));
});
build(byId("only"), {
  change: ({ target }) => {
    showOnly(target.value || null);
    show({});
  },
}, story.cast.map(({ id }) => html("option", { value: id }, nameOf(id))));
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--clock", `${byId("clock").offsetHeight}px`);
  fitBand();
}).observe(byId("clock"));

painters.push(paintClock, fitBand);
drawBand();
