"""Reasoning, motives and conversation, among restarts, rewinds, saves, forks and compactions."""

import pytest
import yaml
from intrigues import intrigue
from playthrough import Playthrough
from saves import VESTRY
from support import LONG, ROOT
from trials import seeds

WRITTEN = [VESTRY, *(ROOT / f"scenarios/library/{it}.yaml" for it in ("othello", "chalice"))]


def story_for(seed):
    """Every other one is random, with a player and a secret."""
    if seed % 2:
        return yaml.safe_load(WRITTEN[seed // 2 % len(WRITTEN)].read_bytes())
    story = intrigue(seed)
    story["characters"]["player"] = {"type": "user", "space": "inn"}
    story["actions"][0]["who"] = list(story["characters"])
    story["facts"] = [{"claim": "cup at yard", "visibility": "secret", "known_by": ["ann", "cy"]}]
    return story


@pytest.mark.parametrize("seed", seeds(2, 60))
def test_a_world_is_as_one_that_played_straight_through(seed, tmp_path):
    print(Playthrough(story_for(seed), seed, tmp_path).play(60 if LONG else 20))
