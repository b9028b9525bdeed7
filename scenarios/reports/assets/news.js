// What happened: the latest tick first, and the lines of each in their true order.

const NEWS_AT_A_TIME = 60;
let newsShown = NEWS_AT_A_TIME;
const news = Map.groupBy(story.news, ([tick]) => stopOf(tick));

function newsLine([tick, kind, { text, marks = [], aside, payload, deed, belief }], index) {
  const explain = () => {
    view.stop = stopOf(tick);
    select(story.cast[belief[0]].id, belief[1]);
  };
  const words = story.phrases[text];
  return html("li", { class: "line" },
    html("span", { class: `label${["lie", "garbled", "breach"].includes(kind) ? " toned is-false" : ""}` }, kind),
    html("div", {},
      belief ? html("button", { type: "button", class: "plain", title: "Why?", "data-key": `news ${tick} ${index}`, click: explain }, words) : words,
      marks.map((mark) => [" ", html("span", { class: "tag is-false" }, mark)]),
      aside && [" ", html("span", { class: "quiet" }, `(${aside})`)],
      deed && [" ", deedLink(deed, "Why?")],
      payload && html("dl", { class: "payload small" }, payload.map(([key, value]) =>
        [html("dt", { class: "quiet" }, story.phrases[key]), html("dd", {}, story.phrases[value])]))));
}

function paintNews() {
  const isWanted = ([, , { who }]) => view.only === null || !who || who.some((index) => isShown(story.cast[index].id));
  const lines = [];
  let total = 0;
  for (let stop = view.stop; stop >= 0; stop--) {
    const from = stop ? ticks[stop - 1] + 1 : ticks[0], own = (news.get(stop) ?? []).filter(isWanted);
    if (total < newsShown && (own.length || stop === view.stop)) {
      lines.push(
        html("li", { class: "when" }, `${capital(unit)} ${from < ticks[stop] ? `${from} to ` : ""}${ticks[stop]}`,
          !own.length && html("span", { class: "quiet" }, " · nothing of note")),
        own.slice(0, newsShown - total).map(newsLine));
    }
    total += own.length;
  }
  fill(byId("news"), lines);
  fill(byId("news-more"), moreButton(newsShown, total, "line", () => {
    newsShown *= 2;
    paintNews();
  }));
}

painters.push(paintNews);
