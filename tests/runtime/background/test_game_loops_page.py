"""The examples of docs/game-loops.md, and the village that it offers to play."""

import re
import runpy
import subprocess
import sys
import time

import pygame
import pytest
from support import ROOT, blocks, doc

import evenfall

VILLAGE = ROOT / "docs" / "examples" / "village" / "village.py"


def test_the_page_runs_as_one_script_and_prints_what_it_says(tmp_path):
    page = doc("game-loops.md")
    (scenario,) = blocks(page, "yaml")
    script = "\n".join(blocks(page, "python"))
    (tmp_path / "inn.yaml").write_text(scenario, encoding="utf-8")
    (tmp_path / "game.py").write_text(script, encoding="utf-8")
    ran = subprocess.run(
        [sys.executable, "game.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert (ran.stderr, ran.returncode) == ("", 0)
    assert ran.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", script)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame.init()
    yield runpy.run_path(str(VILLAGE))
    pygame.quit()


@pytest.fixture
def village(example, tmp_path):
    sure_to_gossip = {"behaviours": [{"gossip": {"chance": 1}}]}
    with evenfall.start(example["SCENARIO"], settings=sure_to_gossip) as world:
        yield example["Village"](world, tmp_path / "quicksave.json")


def press(village, key, beside=None):
    """Press a key, and play frames until the world has answered. Gives the last line shown."""
    if beside:
        village.position = village.spot(beside) + pygame.Vector2(40, 0)
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
    for _ in range(10_000):
        with village.world.frame():
            village.update(0)
        if not village.waiting:
            return village.lines[-1]
        time.sleep(0.01)
    pytest.fail("the world never answered")


def test_a_villager_says_what_she_believes_and_remembers_being_asked(village):
    assert press(village, pygame.K_SPACE, "marta") == "Marta: The bell? I know it is at the mill."
    assert village.world.holds("player", "bell hidden-in mill")
    assert village.world.character("player").space == "mill"
    assert press(village, pygame.K_1) == "Marta: The inn? No."
    press(village, pygame.K_SPACE)
    assert village.lines[-2] == "Marta: You again. You told me that the bell was at the inn."


def test_a_lie_spreads_overnight_and_a_quick_load_takes_it_back(village):
    assert press(village, pygame.K_F9) == "There is no save yet."
    assert press(village, pygame.K_F5) == "Saved."
    assert press(village, pygame.K_2, "sunny") == "Sunny: At the green? Well I never."
    press(village, pygame.K_SPACE, "edwin")
    press(village, pygame.K_z)
    assert "Sunny whispers to Piet." in village.lines
    assert "at the green" in press(village, pygame.K_SPACE, "piet")
    assert press(village, pygame.K_F9) == "Loaded day 1."
    assert village.world.character("player").space == "green"
    press(village, pygame.K_SPACE, "sunny")
    assert list(village.lines) == ["Loaded day 1.", "Sunny: The bell? I have no idea."]


def test_a_quick_save_in_the_last_frame_is_kept(example, tmp_path, monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    for key in (pygame.K_z, pygame.K_F5):
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    example["main"](tmp_path)
    with evenfall.read_world(tmp_path / "village.db") as saved:
        assert saved.status().tick == 1
        assert saved.status().bookmark in (tmp_path / "quicksave.json").read_text()
