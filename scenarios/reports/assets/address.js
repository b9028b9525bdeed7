// The address keeps the view, so that a reload or a link returns to it.

const FIELDS = ["search", "memory-search", "which-action"].map(byId).filter(Boolean);
// Browsers refuse an address that changes ten times a second. Play is a little slower than this.
const PAUSE_MS = 105;
let pause = null, isStale = false;

function address() {
  const chosen = {
    tick: ticks[view.stop], who: view.who, claim: story.claims[view.claim]?.[0], only: view.only,
    false: byId("only-false").checked ? 1 : null, theme: document.documentElement.style.colorScheme,
    ...Object.fromEntries(FIELDS.map((field) => [field.id, field.value])),
  };
  const pairs = Object.entries(chosen).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams([...pairs, ...[...opened].map((key) => ["open", key])])}`;
}

function remember() {
  isStale = pause !== null;
  if (isStale || (history.state && location.hash === address())) return;
  history.replaceState("visited", "", address());
  pause = setTimeout(() => {
    pause = null;
    if (isStale) remember();
  }, PAUSE_MS);
}

function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1)), who = given.get("who"), theme = given.get("theme");
  const claim = story.claims.findIndex(([text]) => text === given.get("claim"));
  const stop = given.has("tick") ? ticks.findIndex((tick) => tick >= Number(given.get("tick"))) : -1;
  if (theme === "light" || theme === "dark") document.documentElement.style.colorScheme = theme;
  byId("only-false").checked = given.has("false");
  for (const field of FIELDS) {
    field.value = given.get(field.id) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  opened.clear();
  for (const key of given.getAll("open")) opened.add(key);
  showOnly(cast.has(given.get("only")) ? given.get("only") : null);
  show({ ...mostTelling(), ...(stop >= 0 && { stop }), ...(cast.has(who) && story.rows[claim] && { who, claim }) });
}

// Back and Forward return to a place on the page, and leave the view as it is. A new address is followed.
addEventListener("popstate", ({ state }) => (state ? remember() : followAddress()));
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState("visited", "", address());
    const section = byId(link.hash.slice(1));
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}
for (const field of [...FIELDS, byId("only-false")]) field.addEventListener("input", remember);
byId("theme").addEventListener("click", remember);

painters.push(remember);
followAddress();
