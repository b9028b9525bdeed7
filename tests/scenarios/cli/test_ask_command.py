"""`evenfall ask` and `evenfall fork`."""

import shlex
from pathlib import Path

import msgspec
import pytest

import evenfall
from evenfall.actors.operations.table import READS

UNWRAPPED = ("prompt", "hydrate", "claim_schema")
QUESTIONS = {
    "status": ("", "phase solved"),
    "snapshot": ("max_events=2", "tilly Tilly persona"),
    "holds": ("holder=tilly claim=means at=1", "No: it is withheld, though tilly remembers it"),
    "holdings": ("holder=tilly at=0", "None. 1 withheld: add include_withheld=true"),
    "believes": ("holder=marsh subject=port predicate=carried-by at=1", "felix 0.80"),
    "who_holds": ("claim=motive at=0", "2 characters hold it: constance and pell."),
    "facts": ("visibility=secret at=0", "poison edmund died-of foxglove secret sayle"),
    "check_utterance": ("holder=marsh 'claims=[means, debts]' at=2", "marsh could not say"),
    "context_admit": ("holder=pell 'candidates=[{id: x, claim: means}]'", "Admitted"),
    "contradictions": ("holder=marsh at=1", "port carried-by felix port carried-by pell"),
    "compare": ("a=marsh b=budge at=1", "marsh: port carried-by felix; budge: port"),
    "why": ("holder=marsh 'claim=port carried-by felix'", "told Inspector Marsh was a lie"),
    "breaches": ("", "poison sayle marsh"),
    "events": ("type=tell limit=1", "sayle → marsh edmund died-of a weak heart yes For more"),
    "memory_list": ("character=Tilly", "lightning episodic 1.00"),
    "memory_audit": ("memory=lightning", "1 1.00 Lightning"),
    "recall": ("character=tilly query=scissors", "Lightning on wet glass"),
    "hydrate": ("character=tilly query=scissors", "Lightning on wet glass"),
    "character": ("character=tilly at=0", "space kitchen"),
    "relationships": ("character=marsh", "pell 0.50 0.10"),
    "context": ("character=budge at=0", "who is here Tilly"),
    "goals": ("character=budge", "budge has no goal now."),
    "options": ("character=budge", "budge has no option now."),
    "claim_schema": ("character=budge", "carried-by"),
    "arcs": ("", "None."),
    "saves": ("", "None."),
    "embedding": ("", "pending 0"),
    "prompt": ("character=budge at=0", "Mrs Budge"),
}


@pytest.fixture(scope="module")
def manor(tmp_path_factory):
    db = tmp_path_factory.mktemp("saved") / "manor.db"
    evenfall.run("manor", db).close()
    return db


@pytest.mark.parametrize("read", [it for it in READS if it != "why_action"])
def test_every_read_has_an_answer_for_people(shell, manor, read):
    """The manor has no actions. `test_shown_motives.py` asks why one was taken."""
    pairs, answer = QUESTIONS[read]
    shown = shell("ask", manor, read, *shlex.split(pairs))
    assert (shown.status, shown.err) == (0, "")
    assert answer in shown.prose
    assert read in UNWRAPPED or max(map(len, shown.out.splitlines())) <= 80


def test_a_night_of_hollow_pines_is_read_back(shell):
    shell("run", "hollow-pines", "--db", "lodge.db")
    question = ["ask", "lodge.db", "holds", "holder=nell", "claim=cellar-door code 4471", "at=1"]
    assert shell(*question).prose == "Yes: nell remembers it, at confidence 0.72 (record code-1)."
    with evenfall.read_world("lodge.db") as world:
        answer = world.holds("nell", "cellar-door code 4471", at=1)
    assert shell(*question, "--json").json == msgspec.to_builtins(answer)


@pytest.mark.parametrize(
    ("question", "help"),
    [
        ("", "who_holds claim=…"),
        ("hodls", "Did you mean 'holds'?"),
        ("advance", "is a write"),
        ("holds holdr=marsh", "Did you mean 'holder'?"),
        ("holds", "Usage: holds holder=… claim=… [at=…]"),
        ("holds marsh", "is not KEY=VALUE"),
        ("holds holder=mrsh claim=means", "Did you mean 'marsh'?"),
        ("status at=99", "has not come"),
    ],
)
def test_a_wrong_question_gets_help(shell, manor, question, help):
    shown = shell("ask", manor, *question.split())
    assert (shown.status, shown.out) == (2, "")
    assert help in shown.err


def test_asking_a_missing_file_makes_none(shell):
    assert shell("ask", "lost.db", "status").status == 2
    assert not list(Path().iterdir())


def test_a_fork_plays_on_to_the_same_end_unless_something_is_changed(shell, manor):
    end = shell("ask", manor, "status", "--json").json
    then = shell("ask", manor, "status", "at=4", "--json").json
    assert "up to day 4" in shell("fork", manor, "same.db", "--at", 4).prose
    copy = shell("fork", manor, "--out", "other.db", "--at", then["bookmark"], "--json").json
    assert copy["digest"] == then["digest"]
    resume = ["run", "manor", "--resume", "--json", "--db"]
    assert shell(*resume, "same.db").json["status"]["digest"] == end["digest"]
    silent = shell(*resume, "other.db", "--set", "params.candour=0").json["status"]
    assert silent["phase"] != end["phase"]


def test_a_fork_overwrites_nothing_and_a_bad_one_leaves_nothing(shell, manor):
    Path("notes").write_text("mine")
    assert shell("fork", manor, "notes").status == 2
    assert Path("notes").read_text() == "mine"
    for at in (99, "soon"):
        assert shell("fork", manor, "copy.db", "--at", at).status == 2
    assert shell("fork", manor, "nowhere/copy.db").status == 2
    assert [path.name for path in Path().iterdir()] == ["notes"]
