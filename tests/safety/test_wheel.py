"""What a user installs is whole, runs by itself, and carries its types."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from support import ROOT

FOLDERS = ("actors", "runtime", "scenarios")
OFFLINE = """
import sys
from importlib.metadata import entry_points

def refuse(event, _):
    if event in ("socket.getaddrinfo", "socket.sendto", "socket.connect"):
        sys.exit(f"used the network: {event}")

if sys.platform != "win32":  # There an event loop wakes itself through a loopback socket.
    sys.addaudithook(refuse)
(command,) = entry_points(group="console_scripts", name="evenfall")
command.load()()
"""
GAME = """
from concurrent.futures import Future
from typing import assert_never, assert_type

import evenfall

hooks = evenfall.Hooks()

@hooks.turn
def act(me: evenfall.Me) -> None:
    assert_type(me.holds("code").holds, bool)
    me.move("cellar")
    me.advance()  # misuse

async def under_trio() -> None:
    async with evenfall.open_world("hollow-pines", hooks=hooks) as world:
        assert_type((await world.advance(2)).fired, list[str])
        assert_type((await world.holdings("nell", at=1)).items[0], evenfall.Holding)
        await world.commit(holdings=[{"holder": "nell", "claim": "radio works"}])
        with world.subscribe() as notices:
            async for notice in notices:
                if notice.kind == "event":
                    assert_type(notice.event, evenfall.Event)
            show(notices.poll()[0])
        await world.advance("two")  # misuse
        await world.holds("nell")  # misuse
        await world.holds("nell", "code", when=1)  # misuse
        await world.adjust("nell", "code", accessibility="buried")  # misuse
        (await world.status()).tick = 3  # misuse

with evenfall.start("hollow-pines") as game:
    assert_type(game.advance(), Future[evenfall.AdvanceResult])
    assert_type(game.holds("nell", "code").confidence, float | None)
    game.advance().tick  # misuse
    for notice in game.poll():
        assert_type(notice.holder, str | None)
        notice.holder.title()  # misuse
        if notice.kind == "belief":
            assert_type(notice.holder, str)
        elif notice.kind == "beleif":  # misuse
            pass

def show(notice: evenfall.Notice) -> str:
    match notice.kind:
        case "event":
            return notice.event.type
        case "belief":
            notice.claim = ""  # misuse
            return notice.claim
        case "trigger":
            return notice.trigger
        case "skipped" | "edit":
            return notice.reason
        case "lagged":
            return "." * notice.dropped
        case "progress":
            return notice.operation
        case "tick" | "rewind":
            return notice.bookmark
        case _:
            assert_never(notice)

def show_all(things: list[object]) -> list[str]:
    return [show(it) for it in [*things, *game.poll()] if isinstance(it, evenfall.Notice)]

assert_type(evenfall.run("hollow-pines").status().digest, str)
evenfall.run("hollow-pines").status().tic  # misuse
show(evenfall.run("hollow-pines").skipped[0])
evenfall.strat  # misuse
"""


def sources():
    files = [*ROOT.glob("*.py"), *(it for name in FOLDERS for it in (ROOT / name).rglob("*"))]
    names = (it.relative_to(ROOT).as_posix() for it in files if it.is_file())
    return {"py.typed", *(name for name in names if "__pycache__" not in name)}


def python(*arguments, cwd, site=""):
    """With `site`, that folder comes first. `-S` then keeps an editable install out of reach."""
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=os.environ | ({"PYTHONPATH": path} if site else {}),
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A wheel, unpacked. It is built from a copy, so that no old build's files get into it."""
    tree, site = tmp_path_factory.mktemp("tree"), tmp_path_factory.mktemp("site")
    for name in (*sources(), "pyproject.toml", "README.md"):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tree / name)
    built = python("-c", "from setuptools.build_meta import *; build_wheel('dist')", cwd=tree)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tree.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def test_the_wheel_has_every_module_and_data_file_and_one_top_level_name(site):
    package = site / "evenfall"
    packed = (it.relative_to(package).as_posix() for it in package.rglob("*") if it.is_file())
    assert {name for name in packed if "__pycache__" not in name} == sources()
    assert [it.name for it in site.iterdir() if it.suffix != ".dist-info"] == ["evenfall"]


def test_hollow_pines_runs_offline_in_a_game_with_its_own_actors_package(site, tmp_path):
    for name in FOLDERS:
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('the wrong package')")

    def evenfall(*arguments):
        done = python("-S", "-c", OFFLINE, *arguments, cwd=tmp_path, site=site)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "Nell" in evenfall("run", "hollow-pines", "--db", "lodge.db", "--report", "lodge.html")
    assert "Hollow Pines" in (tmp_path / "lodge.html").read_text(encoding="utf-8")
    question = ["holds", "holder=nell", "claim=cellar-door code 4471", "at=1", "--json"]
    held = json.loads(evenfall("ask", "lodge.db", *question))
    assert (held["attitude"], held["confidence"], held["record_id"]) == (
        "remembers",
        0.72,
        "code-1",
    )


def test_a_users_strict_mypy_knows_the_types_and_finds_each_misuse(site, tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    checked = python("-m", "mypy", "--strict", "game.py", cwd=tmp_path, site=site)
    errors = {int(line.split(":")[1]) for line in checked.stdout.splitlines() if ": error:" in line}
    misuses = {n for n, line in enumerate(GAME.splitlines(), 1) if line.endswith("# misuse")}
    assert errors == misuses, checked.stdout + checked.stderr
