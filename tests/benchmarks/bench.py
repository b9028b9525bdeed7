"""What the benchmarks share: timing side by side, and the town that most of them use."""

import ast
import inspect
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import evenfall

HOLDINGS = 100
CURVES = {
    "the exponential curve": {"curve": "exponential", "half_life": 30},
    "the power curve": {"curve": "power"},
    "the ebbinghaus curve": {"curve": "ebbinghaus"},
    "the salience curve": {"curve": "salience"},
    "the salience curve and decimals": {"curve": "salience", "decimals": 2},
}


async def side_by_side(rounds, average=statistics.median, /, **works):
    """The average seconds of each work. They take turns, so a busy machine slows all alike."""
    times = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            started = time.perf_counter()
            if inspect.isawaitable(done := work()):
                await done
            times[name].append(time.perf_counter() - started)
    return {name: average(taken) for name, taken in times.items()}


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="evenfall-bench-") as folder:
        yield Path(folder)


def fade(holding, now):
    return holding.confidence * (0.9 + 0.1 * holding.salience)


def saliences(character, holdings=HOLDINGS):
    draws = random.Random(character)
    return [draws.uniform(0.05, 0.95) for _ in range(holdings)]


@asynccontextmanager
async def town(db, size, curve=None, holdings=HOLDINGS, **settings):
    """`size` characters whose holdings fade by the curve, or else by the hook.

    With fewer than 100 each, neighbours hold different things. A file that exists is only reopened.
    """
    hooks = evenfall.Hooks()
    if curve is None:
        hooks.forgetting_curve(fade)
    scenario = {
        "characters": {"villager": {"count": size}},
        "things": [f"thing-{n}" for n in range(HOLDINGS)],
        "predicates": {"matters": {"object": "none"}},
        "forgetting": curve,
        **settings,
    }
    firsts = () if Path(db).exists() else range(1, size + 1, 100)
    async with evenfall.open_world(scenario, db, hooks=hooks) as world:
        for first in firsts:
            await world.commit(
                holdings=[
                    {
                        "holder": f"villager-{who}",
                        "claim": f"thing-{(who * holdings + n) % HOLDINGS} matters",
                        "salience": it,
                    }
                    for who in range(first, min(first + 100, size + 1))
                    for n, it in enumerate(saliences(who, holdings))
                ]
            )
        yield world


async def tick(world, times=1):
    for _ in range(times):
        await world.advance()


def in_new_process(module, call):
    """The plain data that a call gives in a process of its own."""
    code = f"import {module}; print({module}.{call})"
    command = [sys.executable, "-c", code]
    return ast.literal_eval(subprocess.check_output(command, cwd=Path(__file__).parent, text=True))


def peak_mb():
    """The most memory that this process has had resident."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    if sys.platform == "linux":  # Its ru_maxrss starts from the parent's.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
