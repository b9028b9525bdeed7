// Compiled and never run. tsc fails on a marked line that is no error.
import type { Story } from "inkjs/engine/Story";
import type { Notice, Result, Schemas, World } from "../typescript/evenfall.js";

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

export const exact: [
  Same<Result<"holds">["holds"], boolean>,
  Same<Result<"options">["items"][number], Schemas["Option"]>,
  Same<Result<"character">["profile"]["job"], unknown>,
  Same<Notice<"belief">["holder"], string>,
  Same<Notice<"event">["event"], Schemas["Event"]>,
  Same<Notice<"trigger">["phase"], string | null>,
  Same<Story["canContinue"], boolean>,
] = [true, true, true, true, true, true, true];

export async function misuses(world: World): Promise<void> {
  await world.call("advance");
  // @ts-expect-error: a misspelt operation
  await world.call("advnce");
  // @ts-expect-error: a route that is no operation
  await world.call("openapi");
  // @ts-expect-error: a misspelt parameter that may be left out
  await world.call("advance", { tick: 5 });
  // @ts-expect-error: the same, beside all that are required
  await world.call("tell", { speaker: "a", to: "b", claim: "c", lies: true });
  // @ts-expect-error: the same, within a batch
  await world.call("batch", { ops: [{ op: "feel", params: { character: "a", w: 1 } }] });
  await world.call("ensure", {
    // @ts-expect-error: the same, within a trigger
    triggers: [{ id: "t", condition: { type: "tick" }, then: [{ mov: {} }] }],
  });
  // @ts-expect-error: a parameter where there are none
  await world.call("pause_clock", { now: true });
  // @ts-expect-error: no parameters
  await world.call("holds");
  // @ts-expect-error: a missing parameter
  await world.call("holds", { holder: "a" });
  // @ts-expect-error: the wrong type
  await world.call("advance", { ticks: "5" });
  // @ts-expect-error: a word that is not one of the choices
  await world.call("capture", { character: "a", type: "dialog", content: "" });
  // @ts-expect-error: a misspelt field of a result
  (await world.call("status")).tic;
  // @ts-expect-error: a misspelt kind of notice
  world.on("beleif", () => {});
  // @ts-expect-error: a field of another kind of notice
  world.on("tick", (notice) => notice.claim);
}
