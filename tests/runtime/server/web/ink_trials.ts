// What the narrator promises, against one service. It prints "kept" if all of it holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Compiler } from "inkjs/compiler/Compiler";
import { Narrator } from "../ink/evenfall-ink.js";
import { bindExternals } from "../ink/externals.js";
import { launch } from "../typescript/evenfall-node.js";

const FERRY = readFileSync("ink/ferry.ink", "utf8");
const DECLARED = FERRY.split("\n").filter((line) => /^(VAR|EXTERNAL) /.test(line));
const world = await launch("evenfall", ["ink/ferry.yaml"]);
const tick = async () => (await world.call("status")).tick;

async function begun(source: string): Promise<Narrator> {
  await world.call("new_game");
  const narrator = new Narrator(new Compiler(source).Compile(), world);
  bindExternals(narrator);
  return narrator;
}

const tiny = (...lines: string[]) => begun([...DECLARED, ...lines].join("\n"));
const choices = ({ story }: Narrator) => story.currentChoices.map((it) => it.text);

async function passage(narrator: Narrator): Promise<string> {
  let text = "";
  while (narrator.story.canContinue) text += await narrator.next();
  return text;
}

async function a_write_is_made_once_and_only_when_its_line_is_reached() {
  const narrator = await tiny(
    "VAR runs = 0",
    "One.",
    "~ runs++",
    "~ advance()",
    "~ advance()",
    "Two, {runs}.",
  );
  assert.deepEqual([await narrator.next(), await tick()], ["One.\n", 0]);
  assert.deepEqual([await narrator.next(), await tick()], ["Two, 1.\n", 2]);
}

async function text_and_choices_see_the_write_just_before_them() {
  const knows = 'holds("wren", "letter carried-by you")';
  const narrator = await tiny(
    `{${knows}:Yes|No}.`,
    '~ tell("you", "wren", "letter carried-by you")',
    `* {${knows}} [She {${knows}:knows|wonders}] -> END`,
    `* {not ${knows}} [Never] -> END`,
  );
  assert.equal(await passage(narrator), "No.\n");
  assert.deepEqual(choices(narrator), ["She knows"]);
}

async function a_line_that_is_run_again_draws_the_same_numbers() {
  const draws = (between: string) =>
    tiny("~ SEED_RANDOM(5)", `{RANDOM(1, 999)} ${between} {RANDOM(1, 999)} {a|b}`);
  assert.equal(
    await passage(await draws('{can("you", "row")}')),
    await passage(await draws("false")),
  );
}

async function mistakes_are_reported_and_breaking_off_is_not() {
  await assert.rejects(passage(await tiny('{holds("wrn", "boat moored-at mill")}')), {
    kind: "not_found",
  });
  await assert.rejects(passage(await tiny('{can("you", "rwo")}')), /you has no action 'rwo'/);
  await assert.rejects(begun("No variable."), /VAR bookmark/);
  const unfinished = ["-> knot", "== knot", "~ advance()", "{false: -> END}", "Hm."];
  await assert.rejects(passage(await tiny(...unfinished)), /ran out of content/);
  const narrator = await tiny(...unfinished);
  const errors: string[] = [];
  narrator.story.onError = (message) => errors.push(message);
  const line = narrator.next();
  await assert.rejects(narrator.next(), /a line is under way/);
  await line;
  assert.deepEqual(
    errors.map((it) => /ran out of content/.test(it)),
    [true],
  );
}

async function a_save_that_either_refuses_changes_neither() {
  const narrator = await tiny("One.", "~ advance()", "Two.", "Three.");
  const save = JSON.parse(await narrator.save());
  await narrator.next();
  await narrator.next();
  save.variablesState.bookmark = "^of another world";
  await assert.rejects(narrator.load(JSON.stringify(save)), { name: "EvenfallError" });
  await assert.rejects(narrator.load("{}"));
  assert.deepEqual([await narrator.next(), await tick()], ["Three.\n", 1]);
}

async function the_ferry_has_four_endings() {
  const endings: [string[], RegExp][] = [
    [["Show", "Ask", "Tell", "Wait"], /Your coat, please/],
    [["Buy", "Tell", "Wait", "Swim"], /grey pulp/],
    [["Ask", "Buy", "Tell", "Wait", "Go up"], /nothing on the end of it/],
    [["Ask", "Show", "Ask", "Buy", "Tell", "Go down"], /the right hands/],
  ];
  for (const [picks, ending] of endings) {
    const narrator = await begun(FERRY);
    for (const pick of picks) {
      await passage(narrator);
      narrator.story.ChooseChoiceIndex(choices(narrator).findIndex((it) => it.startsWith(pick)));
    }
    assert.match(await passage(narrator), ending);
    assert.deepEqual(choices(narrator), []);
  }
}

await a_write_is_made_once_and_only_when_its_line_is_reached();
await text_and_choices_see_the_write_just_before_them();
await a_line_that_is_run_again_draws_the_same_numbers();
await mistakes_are_reported_and_breaking_off_is_not();
await a_save_that_either_refuses_changes_neither();
await the_ferry_has_four_endings();
await world.close();
console.log("kept");
