"""The TypeScript client and the ink story, built as docs/web.md says, against a real service."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browser import chromium
from examples_of_calls import CALLED, CALLS
from support import EVENFALL, PATIENCE_S, ROOT, blocks, doc, program, until

from evenfall.actors.operations.result_patterns import result_fields
from evenfall.runtime.server.wire import METHODS

EXAMPLES, TRIALS = ROOT / "docs" / "examples", Path(__file__).parent / "web"
PAGE = doc("web.md")
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
CLIENT_TRIALS = re.findall(
    r"^  async (\w+)", (TRIALS / "client_trials.ts").read_text("utf-8"), re.M
)


def printed(folder, *command, input=""):
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": PATH, "npm_config_update_notifier": "false"},
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_S * 2,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def every_call():
    """The parameters are literals, so the compiler checks each against its type."""
    lines = [
        'import { launch } from "../typescript/evenfall-node.js";',
        'import type { Method } from "../typescript/evenfall.js";',
        f"export const methods: Record<Method, null> = {json.dumps(dict.fromkeys(METHODS))};",
        'const world = await launch(process.argv[2]!, ["called.json", "--forks", "."]);',
        *(
            f'console.log(JSON.stringify(await world.call("{name}", {json.dumps(params)})));'
            for name, params in CALLS
        ),
        "await world.close();",
    ]
    return "\n".join(lines)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The examples and the trials, compiled strictly against types generated just now."""
    npm = program("npm", "npm")
    if not (EXAMPLES / "node_modules").is_dir():
        pytest.skip("needs the npm packages: npm install --prefix docs/examples")
    folder = tmp_path_factory.mktemp("web") / "examples"
    made = shutil.ignore_patterns("node_modules", "dist", "*.d.ts", "*.db*", "*.save.json")
    shutil.copytree(EXAMPLES, folder, ignore=made)
    (folder / "node_modules").symlink_to(EXAMPLES / "node_modules")
    shutil.copytree(TRIALS, folder / "trials")
    (folder / "trials" / "every_call.ts").write_text(every_call(), "utf-8")
    settings = json.loads((folder / "tsconfig.json").read_text("utf-8"))
    settings["include"].append("trials")
    (folder / "tsconfig.json").write_text(json.dumps(settings), "utf-8")
    printed(folder, npm, "run", "build")
    return folder


@pytest.fixture
def node(built, tmp_path):
    """Runs a compiled file in a folder that has the stories and no saves."""
    shutil.copy(built / "tavern.yaml", tmp_path)
    shutil.copytree(built / "ink", tmp_path / "ink")

    def run(name, *arguments, input=""):
        return printed(tmp_path, "node", built / "dist" / f"{name}.js", *arguments, input=input)

    return run


def test_every_operation_is_typed_and_answered(node, tmp_path):
    (tmp_path / "called.json").write_text(json.dumps(CALLED), "utf-8")
    sidecar = shutil.copy(shutil.which("evenfall", path=PATH), tmp_path / "my side car.exe")
    results = map(json.loads, node("trials/every_call", sidecar).splitlines())
    for (method, _), result in zip(CALLS, results, strict=True):
        if method != "claim_schema":  # Its result is a schema, with no fixed keys.
            assert result.keys() == result_fields(METHODS[method].result).keys()


@pytest.mark.parametrize("promise", CLIENT_TRIALS)
def test_the_client_sees_that(node, promise):
    assert node("trials/client_trials", promise) == "kept\n"


def test_the_pages_program_is_the_demo_and_prints_what_it_shows(node):
    assert blocks(PAGE, "ts")[0] in (EXAMPLES / "typescript" / "demo.ts").read_text("utf-8")
    assert node("typescript/demo") == blocks(PAGE, "text")[0]


def test_the_page_quotes_the_examples_as_they_are():
    def lines(text):
        return {line.strip() for line in text.splitlines()}

    ink = "".join(it.read_text("utf-8") for it in (EXAMPLES / "ink").iterdir())
    quoted = PAGE.partition("\n## ink\n")[2]
    assert lines("".join(blocks(quoted, "ink") + blocks(quoted, "ts"))) - lines(ink) == set()


def test_ink_waits_for_the_world_and_writes_to_it_once(node):
    assert node("trials/ink_trials") == "kept\n"


def test_a_save_of_ink_takes_memories_back_in_a_fresh_process(node, tmp_path):
    def play(*commands):
        return node("ink/play", input="".join(f"{it}\n" for it in commands))

    # Wren is shown the letter before the save. After it, Osk is bought a drink and lied to.
    first = play(2, "save", 2, 2, 2)
    assert "A pedlar!" in first
    save = json.loads((tmp_path / "ferry.save.json").read_text("utf-8"))
    assert save["variablesState"]["bookmark"]
    loaded = play("load", 1, 4).partition("5. Wait for midnight\n")[2]
    assert "Show Wren" not in loaded
    assert re.search("Under the weir.*brandy.*the pedlar has.*Your coat, please", loaded, re.S)
    assert not list(tmp_path.glob("*-wal"))


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def port_of_files(built):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=built)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_port
        server.shutdown()


IN_A_PAGE = """
const [url, token] = arguments;
return (async () => {
    const { connect } = await import("/dist/typescript/evenfall.js");
    const { Narrator } = await import("/dist/ink/evenfall-ink.js");
    const { bindExternals } = await import("/dist/ink/externals.js");
    const { Compiler } = await import("/node_modules/inkjs/dist/ink-full.mjs");
    const world = await connect(url, token);
    const ink = `VAR bookmark = ""\\nEXTERNAL holds(a, b)\\n{holds("mara", "key hidden-in well")}`;
    const narrator = new Narrator(new Compiler(ink).Compile(), world);
    bindExternals(narrator);
    const line = await narrator.next();
    const due = world.call("advance");
    await world.close();
    return [line, (await due).tick, await world.call("status").catch((error) => error.kind)];
})();
"""


def test_a_page_in_chromium_plays_and_says_why_it_cannot(built, port_of_files, tmp_path):
    token, origin = "a&b=c+d", f"http://127.0.0.1:{port_of_files}"
    command = [*EVENFALL, "serve", "tavern.yaml", "--port", "0", "--exit-with-stdin"]
    command += ["--token", token, "--allow-origin", origin]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=built, **pipes) as service, chromium(tmp_path) as browser:
        url = json.loads(service.stdout.readline())["url"]

        def shown_after(text):
            return until(lambda: (it := browser.text("p")) != text and it)

        def visit(origin=origin, token="a%26b%3Dc%2Bd"):
            browser.visit(f"{origin}/typescript/page.html#url={url}&token={token}")
            return shown_after("Connecting…")

        assert visit(token="wrong").startswith("unauthorized: ")
        assert visit(origin=f"http://localhost:{port_of_files}").startswith("forbidden: ")
        assert visit() == "Connected."
        browser.click("button")
        assert (learned := shown_after("Connected.")) == "mara learned key hidden-in well"
        assert browser.run(IN_A_PAGE, url, token) == ["true\n", 1, "closed"]
        service.stdin.close()
        assert shown_after(learned) == "the connection closed, with code 1001."
        service.wait(PATIENCE_S)
        assert visit() == f"closed: no `evenfall serve` answers at {url}."
