"""Programs frozen as docs/shipping.md says run where there is no Python.

Building takes minutes, so those tests run with EVENFALL_LONG.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request

import pytest
from shipping import PAGE, Workshop, executable, script
from support import LONG, PATIENCE_S, blocks, cli

import evenfall
from evenfall.scenarios.cli.dispatch import COMMANDS
from evenfall.scenarios.loading.joining import bundled_names

FAULTY = """
import os, evenfall
hooks = evenfall.Hooks()

@hooks.turn
def stumble(me):
    {}
"""
MORE_OF_THE_GAME = """
import os
hooks = evenfall.Hooks()

@hooks.turn
def whereabouts(me):
    me.capture("custom", str(os.getpid()))

for process in (False, True):
    with evenfall.start({"characters": ["wren"]}, hooks=hooks, process=process) as world:
        world.advance().result()
        print(world.events().items[-1].content != str(os.getpid()))
print(evenfall.run_batch("cafe", seeds=3, jobs=2).scenarios[0].runs)
print(all(hasattr(evenfall, name) for name in evenfall.__all__))
"""


def faulty_story(folder, line):
    (folder / "faulty.py").write_text(FAULTY.format(line), "utf-8")
    (folder / "faulty.yaml").write_text("{characters: [wren], ticks: 1, hooks: faulty.py}", "utf-8")
    return folder / "faulty.yaml"


def test_a_hook_that_lacks_a_module_is_told_how_to_freeze_it_in(tmp_path, monkeypatch):
    story = faulty_story(tmp_path, "import unheard_of")

    def reason():
        with pytest.raises(evenfall.HookFailedError) as raised:
            evenfall.run(story)
        return str(raised.value)

    assert "freeze" not in reason().replace(str(tmp_path), "")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert reason().endswith("`import unheard_of` to the script that you freeze, and build again.")


if LONG:

    @pytest.fixture(scope="module")
    def shipped(tmp_path_factory):
        """A player's folder. What built it has gone, and was installed both with -e and without."""
        workshop = Workshop(tmp_path_factory.mktemp("workshop"))
        folder = tmp_path_factory.mktemp("player") / "L'auberge d'Évora"
        workshop.install("platformdirs", "-e")
        game = 'print("began")\n' + script("game") + MORE_OF_THE_GAME
        shutil.move(workshop.freeze("game", game), folder / "game")
        workshop.install(extras="[server,meaning]")
        shutil.move(workshop.freeze("sidecar", script("sidecar")), folder / "sidecar")

        (download,) = re.findall(r"shipping/bin/(hf .*)", PAGE)
        workshop.run(*shlex.split(download))
        shutil.move(workshop.folder / "story", folder / "story")
        shutil.rmtree(folder / "story" / "model" / ".cache")
        cli("new", "story/inn.yaml", "--from", "harbour-watch", cwd=folder).check_returncode()
        shutil.copytree(folder / "story", folder / "game" / "story", ignore=lambda *_: ["model"])
        shutil.rmtree(workshop.folder)
        return folder

    @pytest.fixture
    def bare(tmp_path):
        """An environment with no PATH, no locale and a home of its own."""
        kept = {key: os.environ[key] for key in ("SYSTEMROOT", "TEMP") if key in os.environ}
        return kept | {"HOME": str(tmp_path), "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(tmp_path)}

    @pytest.fixture
    def launch(shipped, tmp_path, bare):
        def launch(name, *arguments, input="", status=0):
            done = subprocess.run(
                [executable(shipped / name), *map(str, arguments)],
                cwd=tmp_path,
                env=bare,
                input=input,
                capture_output=True,
                encoding="utf-8",
                timeout=5 * PATIENCE_S,
            )
            assert done.returncode == status, done.stdout + done.stderr
            return done.stdout + done.stderr

        return launch

    def requests(*calls):
        return "".join(
            json.dumps({"jsonrpc": "2.0", "id": n, "method": method, "params": params}) + "\n"
            for n, (method, params) in enumerate(calls)
        )

    def test_a_game_runs_once_with_its_world_and_its_batch_in_other_processes(launch, tmp_path):
        for tick in ("1", "2"):
            assert launch("game").split() == ["began", tick, "False", "True", "3", "True"]
        assert [it.name for it in tmp_path.rglob("inn.db*") if "lock" not in it.name] == ["inn.db"]

    @pytest.mark.parametrize("story", bundled_names())
    def test_a_bundled_story_has_the_digest_that_it_has_unfrozen(launch, tmp_path, story):
        launch("sidecar", "run", story, "--db", "night.db")
        with evenfall.read_world(tmp_path / "night.db") as frozen, evenfall.run(story) as plain:
            assert frozen.status().digest == plain.status().digest

    def test_every_command_works(launch, tmp_path):
        lines = [
            "new tale.yaml",
            "check tale.yaml",
            "run manor --db a.db",
            "play othello --as Emilia",
            "test cafe --seeds 3 --jobs 2 --report batch.html",
            "serve cafe --stdio",
            "ask a.db status",
            "report a.db",
            "fork a.db b.db",
            "diff a.db b.db",
            "compact b.db",
            "erase b.db --text port --dry-run",
            "export a.db --out tables",
            "schema --openapi",
        ]
        assert sorted(line.split()[0] for line in lines) == sorted(COMMANDS)
        for line in lines:
            launch("sidecar", *line.split())
        assert len(list(tmp_path.glob("*.html"))) == 2
        assert launch("sidecar", "--version") == cli("--version").stdout
        assert "Serve a world to a game" in launch("sidecar", "serve", "--help")

    def test_a_sidecar_serves_a_story_beside_it_and_leaves_one_file(launch, shipped, tmp_path):
        serve = ["serve", shipped / "story" / "inn.yaml", "--stdio", "--db", "Zoë.db"]
        for tick in (1, 2):
            answer = launch("sidecar", *serve, input=requests(("advance", {})))
            assert json.loads(answer)["result"]["tick"] == tick
        assert not (tmp_path / "Zoë.db-wal").exists()

    def test_a_sidecar_serves_http(shipped, bare):
        serve = [executable(shipped / "sidecar"), "serve", "cafe", "--port=0", "--exit-with-stdin"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(serve, env=bare, **pipes) as server:
            door = json.loads(server.stdout.readline())
            headers = {"Authorization": f"Bearer {door['token']}"}
            request = urllib.request.Request(f"{door['url']}/v1/advance", b"{}", headers)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert json.load(direct.open(request, timeout=PATIENCE_S))["tick"] == 1
        assert server.returncode == 0

    def test_a_model_in_the_storys_folder_finds_a_paraphrase(launch, shipped, bare):
        bare["HF_HUB_OFFLINE"] = "1"
        story = shipped / "story" / "meaning.yaml"
        story.write_text(blocks(PAGE, "yaml")[0] + "characters: [ada]\nembed_timeout: 60", "utf-8")
        texts = ["It poured all night.", "The pedlar made off with my mare.", "Bread is dear."]
        calls = [
            ("memory_commit", {"character": "ada", "type": "episodic", "content": it})
            for it in texts
        ]
        serve = ["serve", story, "--stdio", "--db", "ada.db"]
        launch("sidecar", *serve, input=requests(*calls))
        recall = "recall", {"character": "ada", "query": "horse thief", "ranker": "hybrid"}
        answer = launch("sidecar", *serve, input=requests(recall))
        assert json.loads(answer)["result"]["items"][0]["content"] == texts[1]

    def test_hooks_import_what_the_page_lists(launch, tmp_path):
        listed = PAGE.split("the file can import:")[1].split("whatever")[0]
        modules = re.findall(r"`([\w.]+)`", listed)
        assert len(modules) == 9
        story = faulty_story(tmp_path, f"import {', '.join(modules)}; print('all there')")
        assert "all there" in launch("sidecar", "run", story)

    def test_a_hooks_fault_shows_its_own_lines_and_none_of_ours(launch, tmp_path):
        shown = launch("sidecar", "run", faulty_story(tmp_path, "import unheard_of"), status=2)
        assert "Add `import unheard_of`" in shown
        assert set(re.findall(r"(\w+)\.py", shown)) == {"faulty"}

    def test_a_worker_that_hangs_is_ended_and_its_hook_is_named(launch, tmp_path):
        story = faulty_story(tmp_path, "while True: pass")
        shown = launch("sidecar", "test", story, "--seeds=1", "--timeout=5", "--json", status=2)
        assert "timed out, in stumble (faulty.py)" in shown
