"""Coverage of rules, goals and actions."""

from tales import write

STORY = """\
ticks: 2
seeds: 2
characters: [pike, ada, bo]
predicates: {muddy: {object: none}, late: {object: none}, sly: {object: none}}
facts: [{claim: ada muddy, known_by: [pike]}]
script: [{at: 1, tell: {speaker: pike, to: [ada, bo], claim: ada muddy}}]
rules:
  - {id: mud, if: [$x muddy], then: $x sly}
  - {id: boots, if: [$x muddy, $x late], then: $x sly}
goals:
  - {id: hide, if: [$me muddy], text: Hide}
  - {id: flee, if: [$me late], text: Flee}
actions:
  - {id: pace}
  - {id: rest, who: [pike], unless: [ada muddy]}
  - {id: sulk, weight: -2}
  - {id: gasp, upon: {heard: $x late}}
  - {id: blush, upon: {heard: $x muddy}, if: [$x late]}
"""


def test_what_never_fired_is_named_with_what_stopped_it(shell, tmp_path):
    story, page = write(tmp_path, "a.yaml", STORY), tmp_path / "a.html"
    done = shell("test", story, "--json", "--report", page, "--jobs", 1)
    found = {it["id"]: it for it in done.json["scenarios"][0]["unfired"]}
    assert list(found) == ["boots", "flee", "rest", "sulk", "gasp", "blush"]
    clauses = [found[it]["clause"] for it in ("boots", "flee", "rest", "blush")]
    assert clauses == ["$x late", "$me late", "unless ada muddy", "$x late"]
    assert found["gasp"]["clause"].startswith("upon ")
    assert found["sulk"]["reason"] == "it scored -2 at best"
    assert found["boots"]["place"].endswith("a.yaml:9") and found["blush"]["character"] == "bo"
    assert "<code>sulk</code> never fired" in page.read_text(encoding="utf-8")
