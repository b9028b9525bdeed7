"""Input past a limit is refused before it can use up the machine, and real use is well inside."""

import gc
import json
import re
import subprocess
import sys
import weakref

import pytest
from support import LONG, doc
from trials import PYTHON, SAFETY

import evenfall
from evenfall.actors.state.claims import claim_of
from evenfall.actors.values import limits


def test_the_manual_states_every_limit():
    manual = doc("limits.md")
    rows = re.findall(r"^\| .* \| ([\d,]+)( MiB)?[^|]* \| `([A-Z_]+)` \|$", manual, re.M)
    stated = {name: int(n.replace(",", "")) * (2**20 if mib else 1) for n, mib, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


capped = pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")


def under_a_cap(folder, *cases):
    command = [*PYTHON, SAFETY / "excess.py", folder, *cases]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@capped
def test_input_past_any_limit_is_too_large_under_a_cap_on_memory(tmp_path):
    from excess import CASES

    outcomes = under_a_cap(tmp_path)
    assert {case: kind for case, kind, *_ in outcomes} == dict.fromkeys(CASES, "too_large")
    assert all("limit of" in message for _, _, message, _ in outcomes)


@capped
def test_a_limit_can_be_reached_but_not_passed_under_a_cap_on_memory(tmp_path):
    from excess import EDGES, FILE_EDGES, SLOW_EDGES

    for edges in [EDGES, *([it] for it in (*FILE_EDGES, *SLOW_EDGES) if LONG)]:
        sides = {"past": "too_large", "inside": "accepted"}
        wanted = {f"{side}: {edge}": kind for edge in edges for side, kind in sides.items()}
        assert {case: kind for case, kind, *_ in under_a_cap(tmp_path, *wanted)} == wanted


async def test_the_beats_of_a_tick_are_counted_one_by_one_but_a_batch_of_them_is_not():
    story = {"characters": ["ann"]}
    evolve = {"memory": "life", "salience": 0.1}
    story["script"] = [{"at": 1, "memory_evolve": evolve}] * 20
    story["script"].append(
        {"at": 2, "batch": {"ops": [{"op": "memory_evolve", "params": evolve}] * 20}}
    )
    async with evenfall.open_world(story) as world:
        await world.memory_commit("ann", "episodic", "a" * 8_000_000, id="life")
        await world.advance(1)
        with pytest.raises(evenfall.TooLargeError):
            await world.advance(1)
        assert (await world.memory_list("ann")).items[0].version == 21


def test_a_long_claim_is_shared_while_it_is_held_and_then_let_go():
    claim = claim_of("ann", "says", "x" * 9000)
    assert claim_of("ann", "says", "x" * 9000) is claim
    watched = weakref.ref(claim)
    del claim
    gc.collect()
    assert watched() is None


async def test_ten_thousand_items_and_eight_megabytes_fit_in_a_request():
    holdings = [{"holder": "ann", "claim": f"page read {n}"} for n in range(10_000)]
    async with evenfall.open_world({"vocabulary": "open", "characters": ["ann"]}) as world:
        await world.commit(holdings=holdings)
        await world.capture("ann", "dialogue", "a" * 8_000_000)
        assert len((await world.holdings("ann")).items) == 10_000
        assert len((await world.events()).items[0].content) == 8_000_000


@pytest.mark.parametrize("levels", [25, limits.NESTING - 2, 90])
async def test_a_deep_trigger_is_refused_or_else_survives_a_restart(levels, tmp_path):
    condition = {"type": "phase", "phase": "dusk"}
    for _ in range(levels):
        condition = {"type": "all", "conditions": [condition]}
    trigger = {"id": "deep", "condition": condition, "target_phase": "night"}
    async with evenfall.open_world({"characters": ["ann"]}, tmp_path / "a.db") as world:
        try:
            await world.ensure(triggers=[trigger])
        except evenfall.TooLargeError:
            assert levels > 25
            return
    async with evenfall.open_world({"characters": ["ann"]}, tmp_path / "a.db") as world:
        await world.set_phase("dusk")
        assert (await world.status()).phase == "night"
