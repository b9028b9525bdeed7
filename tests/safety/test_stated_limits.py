"""Input past a limit is refused before it can use up the machine, and real use is well inside."""

import json
import re
import subprocess
import sys

import pytest
from support import doc
from trials import PYTHON, SAFETY

import evenfall
from evenfall.actors.values import limits


def test_the_manual_states_every_limit():
    manual = doc("limits.md")
    rows = re.findall(r"^\| .* \| ([\d,]+)( MiB)?[^|]* \| `([A-Z_]+)` \|$", manual, re.M)
    stated = {name: int(n.replace(",", "")) * (2**20 if mib else 1) for n, mib, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
def test_input_past_any_limit_is_too_large_under_a_cap_on_memory(tmp_path):
    from excess import CASES

    command = [*PYTHON, SAFETY / "excess.py", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=True)
    outcomes = [json.loads(line) for line in done.stdout.splitlines()]
    assert {case: kind for case, kind, *_ in outcomes} == dict.fromkeys(CASES, "too_large")
    assert all("limit of" in message for _, _, message, _ in outcomes)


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
