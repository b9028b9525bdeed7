"""A character whom another's action retires loses the rest of its turn."""

import evenfall


def test_the_dead_are_not_reported_for_failing_to_walk():
    story = {
        "ticks": 1,
        "spaces": ["hall", "garden"],
        "connections": [{"from": "hall", "to": "garden"}],
        "characters": {"ann": {"space": "hall"}, "bob": {"space": "hall"}},
        "behaviours": [{"wander": {"chance": 1, "who": ["bob"]}}],
        "actions": [{"id": "stab", "who": ["ann"], "do": [{"retire": {"character": "bob"}}]}],
    }
    with evenfall.run(story) as run:
        assert run.character("bob").retired
        assert not run.skipped
