"""The story that `evenfall run` tells, and the marks that lies get for the author."""

import csv
import io
import json
import re

import pytest
from desk import story

MILL = """
timescale: night
ticks: 3
characters:
  una: {name: Una, space: loft}
  vic: {name: Vic, space: loft}
  wyn: {name: Wyn, space: yard}
spaces: [loft, yard]
things: [sack]
predicates: {in: {cardinality: one, label: is in}, torn: {object: none, label: is torn}}
"""
LIE = "tell: {speaker: una, to: vic, claim: sack in yard, lie: true}"
PLOT = f"""{MILL}script:
  - {{at: 1, {LIE}}}
  - {{at: 2, tell: {{speaker: vic, to: wyn, claim: sack in yard}}}}
  - {{at: 2, move: {{character: una, to: yard}}}}
  - {{at: 3, feel: {{character: wyn, v: 0.5}}}}
"""


def told(shown):
    narration = re.split("\n(?:Beliefs|Moods)", shown.out)[0]
    return re.findall(r"^  ([a-z]+) +\S", narration, re.MULTILINE)


def beats(*writes, at=1):
    return "script:\n" + "".join(f"  - {{at: {at}, {it}}}\n" for it in writes)


@pytest.mark.parametrize("at", [0, 1])
def test_the_writes_of_a_tick_are_told_in_their_order(shell, at):
    script = beats(
        "commit: {event: {title: Dusk.}}",
        "commit: {holdings: [{holder: una, claim: sack torn}]}",
        "move: {character: wyn, to: loft}",
        "tell: {speaker: una, to: wyn, claim: sack torn}",
        "relate: {character: wyn, toward: una, trust: 0.9}",
        "forget: {holder: una, claim: sack torn}",
        "tell: {speaker: una, to: vic, claim: sack torn}",
        "move: {character: vic, to: yard}",
        "retire: {character: una}",
        "feel: {character: wyn, v: -1}",
        at=at,
    )
    kinds = "scene belief move tell trust belief skipped move retired mood"
    shown = shell("run", story(MILL + script))
    assert told(shown) == kinds.split()
    assert "retired Una is gone from the story." in shown.prose


def test_a_public_fact_is_told_before_its_telling_and_so_is_its_end(shell):
    script = beats(
        "commit: {facts: [{claim: sack torn, visibility: public}]}",
        "tell: {speaker: una, to: vic, claim: sack torn}",
        "retract: {claim: sack torn}",
    )
    prose = shell("run", story(MILL + script)).prose
    assert re.search("“sack is torn” is now so. tell Una.*“sack is torn” is no longer so.", prose)


def test_a_trigger_comes_after_what_fired_it_and_before_what_it_does(shell):
    trigger = """triggers:
  - id: bell
    condition: {type: in_space, entity: vic, space: yard}
    then: [{commit: {event: {title: A bell.}}}]
"""
    shown = shell("run", story(MILL + trigger + beats("move: {character: vic, to: yard}")))
    assert told(shown) == ["move", "trigger", "scene"]


def test_a_line_is_quoted_once_and_its_lie_follows(shell):
    line = "say: {speaker: una, to: vic, text: Try the yard., claims: [sack in yard], lie: true}"
    shown = shell("run", story(MILL + beats(line)))
    assert told(shown) == ["say", "lie"]
    assert "say Una says to Vic: “Try the yard.” lie Una lies to Vic" in shown.prose


def test_trust_and_mood_move_from_where_they_stood(shell):
    text = f"""{MILL}relationships: [{{character: vic, toward: una, trust: 0.8}}]
script:
  - {{at: 1, relate: {{character: vic, toward: una, intimacy: 0.5}}}}
  - {{at: 1, feel: {{character: vic, v: -0.8}}}}
  - {{at: 2, relate: {{character: vic, toward: una, by: {{trust: -0.5}}}}}}
  - {{at: 3, feel: {{character: vic, a: 0.5}}}}
"""
    shown = shell("run", story(text))
    assert told(shown) == ["mood", "trust", "mood"]
    assert "Vic trusts Una less (0.80 to 0.30)." in shown.prose
    assert "Night 3 mood Vic feels more agitated (arousal 0.00 to 0.50)." in shown.prose


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("--who Una", "lie move"),
        ("--who wyn", "tell mood"),
        ("--who una,wyn", "lie tell move mood"),
        ("--only lies", "lie"),
        ("--only move,mood --only tell", "tell move mood"),
        ("--since 2", "tell move mood"),
        ("--who vic --since 2 --only lie,tell", "tell"),
    ],
)
def test_the_story_is_narrowed_as_asked(shell, flags, kinds):
    shown = shell("run", story(PLOT), *flags.split())
    assert (shown.status, told(shown)) == (0, kinds.split())


def test_the_charts_follow_who_and_an_empty_choice_says_so(shell):
    charts = shell("run", story(PLOT), "--who", "wyn").out.split("Beliefs")[1]
    assert "Wyn" in charts and "Vic" not in charts
    assert "Nothing of that kind" in shell("run", "story.yaml", "--only", "retired").out


@pytest.mark.parametrize(
    ("flags", "repair"),
    [
        ("--who vik", "Did you mean 'vic'"),
        ("--only fib", "The kinds are action, belief"),
        ("--since 4", "between 0 and 3"),
        ("--since=-1", "between 0 and 3"),
        ("--only lie --json", "--json leaves out"),
    ],
)
def test_a_wrong_filter_is_explained(shell, flags, repair):
    shown = shell("run", story(PLOT), *flags.split())
    assert (shown.status, shown.out) == (2, "")
    assert repair in shown.err


def test_one_of_a_large_cast_can_be_followed(shell):
    crowd = "characters.folk={count: 30}"
    shown = shell("run", story(PLOT), "--set", crowd, "--who", "wyn")
    assert "(believed at 0.25). Night 3 mood Wyn feels better" in shown.prose


def test_a_long_run_tells_every_lie_and_only_tells_all_of_a_kind(shell):
    script = "script:\n" + "".join(
        f"  - {{at: {n}, move: {{character: wyn, to: {('yard', 'loft')[n % 2]}}}}}\n"
        for n in range(1, 421)
    )
    script += "".join(f"  - {{at: {n}, {LIE}}}\n" for n in (416, 417, 418))
    script += "".join(
        f"  - {{at: 419, tell: {{speaker: vic, to: una, claim: sack has {n}, lie: true}}}}\n"
        for n in range(35)
    )
    path = story(f"{MILL}vocabulary: open\n{script}")
    shown = shell("run", path, "--ticks", 420, "--db", "long.db")
    assert (told(shown).count("lie"), told(shown).count("move")) == (36, 0)
    assert "(night 416) Una lies to Vic" in shown.prose
    assert "And 2 more times, up to night 418." in shown.prose
    again = ["run", path, "--ticks", 420, "--db", "long.db", "--resume"]
    assert told(shell(*again, "--only", "move")).count("move") == 420
    assert told(shell(*again, "--since", 417)).count("lie") == 37


def test_what_a_compaction_restates_is_not_told_as_news(shell):
    later = "  - {at: 4, tell: {speaker: wyn, to: una, claim: sack in yard}}\n"
    later += "  - {at: 4, feel: {character: wyn, a: 0.5}}\n"
    shell("run", story(PLOT + later), "--db", "a.db")
    assert shell("compact", "a.db").status == 0
    shown = shell("run", "story.yaml", "--db", "a.db", "--resume", "--ticks", 4, "--since", 3)
    assert told(shown) == ["tell", "mood"]
    assert "(believed at 0.12). mood Wyn feels more agitated (arousal 0.00 to 0.50)." in shown.prose


def test_no_sentence_shows_an_id_that_the_writer_did_not_give(shell):
    outs = [shell("run", "othello", "--db", "a.db").out]
    held = shell("ask", "a.db", "holdings", "holder=othello", "--json").json["items"]
    for it in held:
        for read in ("holds", "why"):
            outs.append(shell("ask", "a.db", read, "holder=othello", f"claim={it['claim']}").out)
    assert held and all(outs)
    assert not re.findall(r"\b(?:event|held|memory|fact)\.\d+", "".join(outs))


def test_events_and_exports_mark_a_lie_for_the_author(shell):
    shell("run", story(PLOT), "--db", "a.db")
    events = shell("ask", "a.db", "events", "--json").json["items"]
    assert [it["lie"] for it in events] == [True, False, False]
    rows = csv.DictReader(io.StringIO(shell("export", "a.db", "events").out))
    assert [it["lie"] for it in rows] == ["True", "False", "False"]
    lines = shell("export", "a.db", "events", "--who", "vic", "--format", "jsonl").out
    assert json.loads(lines.splitlines()[0])["lie"] is True


def test_nothing_that_a_character_is_given_marks_a_lie(shell):
    hook = "@hooks.appraise\ndef weigh(me, event): print('mark:', event.lie)"
    felt = "  - {at: 3, feel: {character: vic, appraisal: {}}}\n"
    assert "mark: None" in shell("run", story(PLOT + felt, hook), "--db", "a.db").err
    seen = shell("ask", "a.db", "events", "character=vic", "--json").json["items"]
    assert {it["lie"] for it in seen} == {None}
    context = shell("ask", "a.db", "context", "character=vic", "--json")
    assert context.json["what_happened"] and '"lie"' not in context.out
