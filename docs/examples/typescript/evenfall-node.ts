// Starts `evenfall serve --stdio` from Node, or from Electron's main process.
import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { EvenfallError, World } from "./evenfall.js";

export interface LaunchOptions {
  /** Is given each line of the service's standard error, which has whatever hooks print. */
  log?: (line: string) => void;
}

const KEPT_LINES = 40;
const LAST_WORDS_MS = 200;

/**
 * Start a service, and wait until its world is open.
 *
 * @param program `"evenfall"`, or the path of a frozen sidecar.
 * @param args What follows `serve`: the scenario, and flags such as `--db`.
 */
export async function launch(
  program: string,
  args: readonly string[],
  { log }: LaunchOptions = {},
): Promise<World> {
  const notStarted = (error: unknown) => `${program} could not be started: ${error}`;
  let child;
  try {
    child = spawn(program, ["serve", "--stdio", ...args], { windowsHide: true });
  } catch (error) {
    throw new EvenfallError("closed", notStarted(error));
  }
  const world = new World((received, ended) => {
    const lastLines: string[] = [];
    eachLine(child.stdout, received);
    eachLine(child.stderr, (line) => {
      if (lastLines.push(line) > KEPT_LINES) lastLines.shift();
      log?.(line);
    });
    child.stdin.on("error", () => {}); // A broken pipe is a service that has ended: see "close".
    child.on("error", (error) => ended(notStarted(error)));
    // A program that a hook started may keep standard error open, which would put off "close".
    child.on("exit", () => setTimeout(() => child.stderr.destroy(), LAST_WORDS_MS).unref());
    child.on("close", (status, signal) => {
      ended([`${program} ended with ${signal ?? `status ${status}`}.`, ...lastLines].join("\n"));
    });
    return { send: (message) => child.stdin.write(`${message}\n`), close: () => child.stdin.end() };
  });
  await world.call("status");
  return world;
}

/** Not node:readline, which in some versions also ends a line at U+2028, within a message. */
function eachLine(stream: Readable, take: (line: string) => void): void {
  let begun = "";
  const finish = (line: string) => line.trim() && take(line.trimEnd());
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    lines.forEach(finish);
  });
  // Half a message is from a service that was killed, and "close" gives the truer cause.
  stream.on("end", () => begun.trimStart().startsWith("{") || finish(begun));
}
