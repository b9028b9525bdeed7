"""What a world's page says happened, and what it says moved a mood."""

from report_stories import KEY_IN_BOX, KEY_IN_JAR, inn

import evenfall
from evenfall.runtime.saved_world import moment_of
from evenfall.scenarios.reports.page_budget import Budget
from evenfall.scenarios.reports.scope import scope_of
from evenfall.scenarios.reports.world_data import world_data

LIE = {"tell": {"speaker": "dee", "to": "cy", "claim": KEY_IN_BOX, "lie": True}}


def on_night_one(*beats):
    return inn(ticks=1, triggers=[], script=[{"at": 1, **it} for it in beats])


def data_of(story, since=1, **budget):
    with evenfall.run(story) as world:
        return world_data(scope_of(moment_of(world), (), since, None), Budget(**budget))


def lines(data):
    return [(kind, data["phrases"][it["text"]]) for _, kind, it in data["news"]]


def person(data, name):
    return next(it for it in data["cast"] if it["id"] == name)


def remember(name, **more):
    memory = {"id": name, "character": "ada", "type": "episodic", "content": name}
    return {"memory_commit": memory | more}


def test_a_tick_is_told_in_the_order_in_which_it_went():
    story = on_night_one(
        {"tell": {"speaker": "ada", "to": "cy", "claim": "stash"}},
        remember("regret"),
        {"set_phase": {"phase": "hunt"}},
        {"tell": {"speaker": "cy", "to": "ben", "claim": "stash"}},
        {"adjust": {"holder": "ada", "claim": KEY_IN_JAR, "accessibility": "suppressed"}},
        {"capture": {"character": "ben", "type": "dialogue", "content": "“Well, well.”"}},
    )
    assert lines(data_of(story)) == [
        ("told", "Ada told Cy “key is in jar”."),
        ("breach", "Ada let the secret “stash” out to Cy."),
        ("memory", "Ada came to remember “regret”"),
        ("phase", "“hunt” began."),
        ("told", "Cy told Ben “key is in jar”."),
        ("suppressed", "Ada: “key is in jar”."),
        ("dialogue", "“Well, well.” · Ben"),
    ]


def test_a_trigger_comes_before_what_it_does_and_a_skipped_beat_keeps_its_place():
    ignorant = {"tell": {"speaker": "dee", "to": "ben", "claim": "stash"}}
    story = on_night_one(ignorant, LIE)
    condition = {"type": "holds", "holder": "cy", "claim": KEY_IN_BOX}
    story["triggers"] = [{"id": "taken-in", "condition": condition, "then": [remember("guilt")]}]
    assert [kind for kind, _ in lines(data_of(story))] == ["skipped", "lie", "trigger", "memory"]


def test_a_lie_is_marked_when_it_is_told_again_and_when_it_is_passed_on():
    gossip = {"tell": {"speaker": "cy", "to": "ben", "claim": KEY_IN_BOX}}
    data = data_of(on_night_one(LIE, LIE, gossip))
    assert [(kind, it.get("marks")) for _, kind, it in data["news"]] == [
        ("lie", None),
        ("lie", ["the same lie, told 2 times"]),
        ("told", ["passes on Dee’s lie"]),
    ]
    (strand,) = (it for it in person(data, "cy")["strands"] if it["notes"])
    assert data["phrases"][strand["notes"][-1][2]].endswith("which was a lie")


def test_a_page_with_little_room_keeps_the_lies_and_the_pinned_and_counts_the_rest():
    feelings = [{"feel": {"character": "ada", "v": it}} for it in (0.1, -0.9)]
    story = on_night_one(remember("a"), remember("b", pinned=True), remember("c"), *feelings, LIE)
    data = data_of(story, events=1, memories=4, moods=4)
    assert [kind for kind, _ in lines(data)] == ["lie"]
    assert [it["id"] for it in person(data, "ada")["memories"]] == ["b"]
    assert [it["by"] for it in person(data, "ada")["moves"]] == [[-1.0, 0, 0]]
    assert "2 memories, 1 change of mood and 3 events" in data["leftOut"][-1]


def test_a_mood_is_put_down_to_its_event_or_its_action_and_to_nothing_else():
    insult = {
        "type": "insult",
        "source_entity": "ben",
        "target_entity": "ada",
        "payload": {"word": "eel"},
    }
    story = on_night_one(
        {"emit": insult | {"appraisal": {"goal_congruence": -1}}},
        {"act": {"character": "ada", "action": "sulk"}},
        {"feel": {"character": "ada", "d": 0.5}},
    )
    sulk = {"id": "sulk", "who": ["ada"], "once": True, "text": "Ada sulks."}
    story["actions"] = [sulk | {"do": [{"feel": {"v": -0.4}}, {"feel": {"a": -0.5}}]}]
    data = data_of(story)
    moves = person(data, "ada")["moves"]
    assert [(it["how"], it["by"], data["phrases"][it["text"]]) for it in moves] == [
        ("event", [-0.3, 0, 0], "insult · Ben → Ada · in the bar · word: eel"),
        ("action", [-0.1, 0, 0], "Ada sulks."),
        ("action", [0, -0.5, 0], "Ada sulks."),
        ("feel", [0, 0, 0.5], "Ada sulks."),
    ]


async def test_a_compacted_world_shows_the_memories_that_it_still_has(tmp_path):
    story = on_night_one(remember("kept"), remember("lost"), remember("changed"))
    story["script"] += [
        {"at": 2, "memory_forget": {"memory": "lost"}},
        {"at": 2, "memory_evolve": {"memory": "changed", "content": "anew"}},
    ]
    async with evenfall.open_world(story, db=tmp_path / "inn.db") as world:
        await world.advance(6)
        await world.compact(ticks=2)
    with evenfall.read_world(tmp_path / "inn.db") as saved:
        data = world_data(scope_of(moment_of(saved), (), 0, None), Budget())
    assert [
        (it["id"], version["tick"], version["version"])
        for it in person(data, "ada")["memories"]
        for version in it["versions"]
    ] == [("kept", 1, 1), ("changed", 4, 2)]
    assert "memory" not in dict(lines(data))
