// From docs/examples: npm install && npm run build && node dist/typescript/demo.js
import { launch } from "./evenfall-node.js";

const claim = "key hidden-in well";
const world = await launch("evenfall", ["tavern.yaml", "--db", "tavern.db"]);
world.on("belief", (it) => console.log(it.holder, it.change, it.claim));

const { bookmark } = await world.call("bookmark");
await world.call("tell", { speaker: "player", to: "mara", claim });
console.log((await world.call("holds", { holder: "mara", claim })).holds);
await world.call("rewind", { to: bookmark });
console.log((await world.call("holds", { holder: "mara", claim })).holds);
await world.close();
