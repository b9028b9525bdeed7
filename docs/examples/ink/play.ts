// From docs/examples: npm install && npm run build && node dist/ink/play.js
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Compiler } from "inkjs/compiler/Compiler";
import { launch } from "../typescript/evenfall-node.js";
import { Narrator } from "./evenfall-ink.js";
import { bindExternals } from "./externals.js";

const SAVE = "ferry.save.json";
const story = new Compiler(readFileSync("ink/ferry.ink", "utf8")).Compile();
const world = await launch("evenfall", ["ink/ferry.yaml", "--db", "ferry.db"]);
const narrator = new Narrator(story, world);
bindExternals(narrator);

async function narrate(): Promise<void> {
  while (story.canContinue) process.stdout.write(await narrator.next());
  story.currentChoices.forEach((choice, index) => console.log(`  ${index + 1}. ${choice.text}`));
  if (!story.currentChoices.length) console.log("The end. Type load or quit.");
}

async function obey(command: string): Promise<void> {
  const choice = story.currentChoices[Number(command) - 1];
  if (choice) story.ChooseChoiceIndex(choice.index);
  else if (command === "save") writeFileSync(SAVE, await narrator.save());
  else if (command === "load") await narrator.load(readFileSync(SAVE, "utf8"));
  else console.log("Type a choice's number, save, load or quit.");
}

try {
  await world.call("new_game"); // ink starts at its top, and the file where the last game ended.
  await narrate();
  for await (const line of createInterface({ input: process.stdin })) {
    if (line.trim() === "quit") break;
    await obey(line.trim()).catch((error: Error) => console.log(error.message));
    await narrate();
  }
} finally {
  process.stdin.destroy();
  await world.close();
}
