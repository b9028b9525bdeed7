// The external functions of ferry.ink. Add your own in the same way.
import type { Narrator } from "./evenfall-ink.js";

export function bindExternals(narrator: Narrator): void {
  const { world } = narrator;

  narrator.read("holds", async (holder: string, claim: string) => {
    return (await world.call("holds", { holder, claim })).holds;
  });
  narrator.read("can", async (character: string, option: string) => {
    const { action, roles } = parseOption(option);
    const { items, blocked } = await world.call("options", { character });
    if (![...items, ...blocked].some((it) => it.action === action)) {
      throw new Error(`${character} has no action '${action}'.`);
    }
    const wanted = Object.entries(roles);
    return items.some((it) => it.action === action && wanted.every(([k, v]) => it.roles[k] === v));
  });

  narrator.write("act", async (character: string, option: string) => {
    return (await world.call("act", { character, ...parseOption(option) })).succeeded;
  });
  narrator.write("tell", async (speaker: string, to: string, claim: string) => {
    await world.call("tell", { speaker, to, claim });
  });
  narrator.write("lie", async (speaker: string, to: string, claim: string) => {
    await world.call("tell", { speaker, to, claim, lie: true, confidence: 1 });
  });
  narrator.write("question", async (asker: string, of: string, about: string) => {
    await world.call("question", { asker, of, about });
  });
  narrator.write("advance", async () => {
    await world.call("advance");
  });
}

/** An option is written as `evenfall ask` shows it: "row place=weir". */
function parseOption(option: string): { action: string; roles: Record<string, string> } {
  const [action = "", ...roles] = option.trim().split(/\s+/);
  return { action, roles: Object.fromEntries(roles.map((it) => it.split("="))) };
}
