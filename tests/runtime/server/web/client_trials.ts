// `node client_trials.js NAME` runs one of these, in a folder that has the examples.
import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { launch } from "../typescript/evenfall-node.js";
import { World } from "../typescript/evenfall.js";

const note = (content: string, metadata = {}) =>
  ({ character: "mara", type: "custom", content, metadata }) as const;

function withHooks(...lines: string[]): string[] {
  writeFileSync(
    "hooks.py",
    ["import os, evenfall", "hooks = evenfall.Hooks()", ...lines].join("\n"),
  );
  writeFileSync("hooked.yaml", "characters: [ada]\nhooks: hooks.py");
  return ["hooked.yaml"];
}

/** A world whose service is the trial itself. */
function puppet() {
  const sent: string[] = [];
  let say!: (message: string) => void;
  const world = new World((received, ended) => {
    say = received;
    return { send: (message) => sent.push(message), close: () => ended("closed") };
  });
  return { world, sent, say };
}

const trials: Record<string, () => Promise<void>> = {
  async any_text_arrives_and_close_answers_all_and_leaves_one_file() {
    const world = await launch("evenfall", ["tavern.yaml", "--db", "Zoë's save.db"]);
    const text = 'Zoë "火" 😀 \\n \n\r\t\u0001 \u2028 x'.repeat(20_000);
    const said = await world.call(
      "capture",
      note(text, { list: [1, -2.5e-7, null], on: new Date(0) }),
    );
    assert.equal(said.content, text);
    assert.deepEqual(said.metadata, { list: [1, -2.5e-7, null], on: "1970-01-01T00:00:00.000Z" });
    await assert.rejects(world.call("capture", note("😀".slice(0, 1))), { kind: "invalid" });
    await assert.rejects(world.call("status", { at: "x".repeat(17 << 20) }), { kind: "too_large" });
    const misspelt = { name: "EvenfallError", kind: "not_found", message: /Did you mean 'mara'/ };
    await assert.rejects(world.call("character", { character: "marra" }), misspelt);
    const caller = async () => void (await world.call("status", { at: 99 }));
    await assert.rejects(caller(), { stack: /at async caller/ });

    const heard: number[] = [];
    const stop = world.on("tick", (notice) => heard.push(notice.tick));
    world.on("belief", () => heard.push(-1));
    await world.call("advance", { ticks: 2 });
    assert.deepEqual(heard, [1, 2]);
    stop();
    const due = [
      world.call("advance"),
      world.call("tell", { speaker: "player", to: "mara", claim: "key hidden-in well" }),
    ];
    assert.ok(existsSync("Zoë's save.db-wal"));
    const closing = world.close();
    await assert.rejects(world.call("status"), { kind: "closed" });
    await Promise.all([...due, closing, world.close()]);
    assert.deepEqual(heard, [1, 2, -1]);
    assert.deepEqual(
      readdirSync(".").filter((it) => /\.db(-wal|-shm)?$/.test(it)),
      ["Zoë's save.db"],
    );
  },

  async a_failed_launch_gives_its_cause() {
    const fails = (program: string, message: RegExp) =>
      assert.rejects(launch(program, ["missing.yaml"]), { kind: "closed", message });
    await fails("./no sidecar", /^\.\/no sidecar could not be started: .*ENOENT/);
    await fails("./tavern.yaml/sidecar", /could not be started/);
    await fails("evenfall", /^evenfall ended with status 2\.\n.*there is no scenario/);
  },

  async a_service_that_dies_fails_every_request_with_its_last_words() {
    const lines: string[] = [];
    const dying = withHooks(
      "@hooks.turn",
      "def die(me):",
      "    os.write(2, b'alas')",
      "    os._exit(7)",
    );
    const world = await launch("evenfall", dying, { log: (line) => lines.push(line) });
    const error = { kind: "closed", message: "evenfall ended with status 7.\nalas" };
    const due = [world.call("advance"), world.call("bookmark")];
    await Promise.all(due.map((it) => assert.rejects(it, error)));
    await assert.rejects(world.call("status"), error);
    assert.equal(await world.closed, error.message);
    assert.deepEqual(lines, ["alas"]);
    await world.close();
  },

  async a_hooks_own_program_does_not_put_off_the_end() {
    // The program keeps the service's standard error open until this process has gone.
    const waits = "import os, time\\nwhile not os.path.exists('over'): time.sleep(0.05)";
    process.on("exit", () => writeFileSync("over", ""));
    const starts = `subprocess.Popen([sys.executable, "-c", "${waits}"])`;
    await (await launch("evenfall", withHooks("import subprocess, sys", starts))).close();
  },

  async what_json_would_change_is_refused_and_never_sent() {
    const { world, sent } = puppet();
    const message = "ticks is NaN, which JSON cannot carry.";
    await assert.rejects(world.call("advance", { ticks: NaN }), { kind: "invalid", message });
    const circle: unknown[] = [];
    circle.push(circle);
    const lossy = [
      Infinity,
      -Infinity,
      [undefined],
      Array(1),
      new Set([1]),
      new Map(),
      new Float32Array(1),
    ];
    for (const value of [
      ...lossy,
      new Date(NaN),
      () => 1,
      Symbol(),
      1n,
      /x/,
      Promise.resolve(),
      circle,
    ]) {
      await assert.rejects(world.call("capture", note("", { deep: { value } })), {
        kind: "invalid",
      });
    }
    assert.deepEqual(sent, []);
    await world.close();
  },

  async an_error_without_an_id_or_a_stray_line_leaves_nobody_waiting() {
    const { world, say } = puppet();
    const failing = (error: object) =>
      Promise.all(
        [world.call("advance"), world.call("status")].map((it) => assert.rejects(it, error)),
      );
    const refused = failing({ kind: "too_large", message: "Split it." });
    say('{"jsonrpc":"2.0","id":null,"error":{"message":"Split it.","data":{"kind":"too_large"}}}');
    await refused;
    const confused = failing({ kind: "closed", message: /usage: other/ });
    say("usage: other");
    await confused;
    assert.match(await world.closed, /usage: other/);
  },

  async a_listener_that_throws_is_reported_and_holds_up_nothing() {
    const { world, say } = puppet();
    const heard: unknown[] = [];
    process.once("uncaughtException", (error) => heard.push(error.message));
    world.on("tick", () => assert.fail("clumsy"));
    world.on("tick", (notice) => heard.push(notice.tick));
    const reply = world.call("advance");
    say('{"method":"notice","params":{"kind":"tick","tick":1}}');
    say('{"id":3,"result":{"tick":1}}');
    assert.equal((await reply).tick, 1);
    assert.deepEqual(heard, ["clumsy", 1]);
  },
};

await trials[process.argv[2]!]!();
console.log("kept");
