// Lets an ink story ask and change a world. docs/web.md is its manual.
import type { Story } from "inkjs/engine/Story";
import type { World } from "../typescript/evenfall.js";

type Value = string | number | boolean | void;
type Call = () => Promise<Value>;
type External = (...args: any[]) => Promise<Value>;

/** The line under way: the answers to its calls, in order, and how many this run has used. */
interface Line {
  answers: Value[];
  asked: number;
  unanswered?: Call | undefined;
}

/**
 * Plays a story whose external functions wait for a world.
 *
 * ink cannot wait. So a line is broken off at the first call that has no answer yet, the call is
 * made, and the line is run again from its start with the answers so far. Each call is made once.
 */
export class Narrator {
  readonly story: Story;
  readonly world: World;
  #line: Line | undefined;

  /** The story must have `VAR bookmark = ""`. */
  constructor(story: Story, world: World) {
    if (!story.variablesState.GlobalVariableExistsWithName("bookmark")) {
      throw new Error('the story needs the line: VAR bookmark = ""');
    }
    this.story = story;
    this.world = world;
  }

  /** Bind a function that changes nothing. ink may call it as it looks ahead, and in a choice. */
  read(name: string, answer: External): void {
    this.#bind(name, answer, { lookaheadSafe: true });
  }

  /** Bind a function that changes something. ink calls it only once the story has come to it. */
  write(name: string, answer: External): void {
    this.#bind(name, answer, { lookaheadSafe: false });
  }

  /** The next line, in place of `story.Continue()`. */
  async next(): Promise<string> {
    this.#checkBetweenLines();
    const start = this.story.state.ToJson();
    const line: Line = { answers: [], asked: 0 };
    this.#line = line;
    try {
      for (;;) {
        const { text, unanswered } = this.#run(line);
        if (!unanswered) return text;
        this.story.state.LoadJson(start);
        line.answers.push(await unanswered());
      }
    } finally {
      this.#line = undefined;
    }
  }

  /** ink's own save, whose variable `bookmark` names the world's present. */
  async save(): Promise<string> {
    const { bookmark } = await this.world.call("bookmark");
    this.#checkBetweenLines();
    this.story.variablesState.$("bookmark", bookmark);
    return this.story.state.ToJson();
  }

  /** Take the story and the world back to a save. If either refuses it, neither changes. */
  async load(save: string): Promise<void> {
    this.#checkBetweenLines();
    const before = this.story.state.ToJson();
    try {
      this.story.state.LoadJson(save);
      await this.world.call("rewind", { to: String(this.story.variablesState.$("bookmark")) });
    } catch (error) {
      this.story.state.LoadJson(before);
      throw error;
    }
  }

  #bind(name: string, answer: External, how: { lookaheadSafe: boolean }): void {
    const external = (...args: unknown[]) => {
      const line = this.#line ?? this.story.Error(`${name} can be called only within next().`);
      if (line.asked < line.answers.length) return line.answers[line.asked++];
      line.unanswered = () => answer(...args);
      // ink unwinds cleanly from its own kind of error, and from no other.
      return this.story.Error(`${name} has no answer yet.`);
    };
    this.story.BindExternalFunction(name, external, how.lookaheadSafe);
  }

  /** Run the line as far as its answers go. */
  #run(line: Line): { text: string; unanswered: Call | undefined } {
    const { onError } = this.story;
    Object.assign(line, { asked: 0, unanswered: undefined });
    this.story.onError = (message, type) => {
      if (line.unanswered) return;
      if (!onError) throw new Error(message);
      onError(message, type);
    };
    try {
      return { text: this.story.Continue() ?? "", unanswered: line.unanswered };
    } finally {
      this.story.onError = onError;
    }
  }

  #checkBetweenLines(): void {
    if (this.#line) throw new Error("a line is under way. Await next() first.");
  }
}
