"""Plays a story again and again, with Ctrl-C at a new place each time: `interrupter.py SHARE`.

Python delivers a signal as a function is entered or a built-in one returns. Each such place in
trio and the actors' plumbing is tried, and that share of the rest. A line says how each run ended.
"""

import faulthandler
import random
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import trio

import evenfall

PLUMBING = ("trio", "mailbox.py", "registry.py", "async_hooks.py", "contextlib.py")
STORY = {
    "ticks": 1,
    "vocabulary": "open",
    "characters": ["ann", "bob"],
    "facts": [{"claim": "bell rang", "known_by": ["ann"]}],
    "behaviours": [{"gossip": {"chance": 1, "reach": "world"}}],
}
hooks = evenfall.Hooks()


@hooks.turn
async def turn(me):
    await trio.lowlevel.checkpoint()


def play(scenario, target=None):
    """The places passed, and how it ended."""
    passed, dropped = Counter(), []

    def watch(frame, event, _):
        is_exposed = trio.lowlevel.in_trio_task() and not trio.lowlevel.currently_ki_protected()
        if event in ("call", "c_return") and is_exposed:
            code, caller = frame.f_code, frame.f_back.f_code.co_qualname
            place = (code.co_filename, code.co_qualname, frame.f_lasti, caller)
            passed[place] += 1
            if (place, passed[place]) == target:
                signal.raise_signal(signal.SIGINT)

    sys.unraisablehook = lambda it: dropped.append(it.exc_type)
    with tempfile.TemporaryDirectory() as folder:
        faulthandler.dump_traceback_later(60, exit=True)
        sys.setprofile(watch)
        try:
            evenfall.run(scenario, Path(folder, "world.db"), hooks=hooks).close()
        except KeyboardInterrupt:
            ending = "interrupted"
        else:
            is_reached = target and passed[target[0]] >= target[1]
            ending = "ignored" if is_reached and KeyboardInterrupt not in dropped else "finished"
        finally:
            sys.setprofile(None)
        assert {it.name for it in Path(folder).iterdir()} <= {"world.db"}, target
    return passed, ending


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    scenario, rng = evenfall.load_scenario(STORY), random.Random(0)
    play(scenario)  # It fills the caches, so that later runs are alike.
    for place, count in play(scenario)[0].items():
        if set(Path(place[0]).parts) & set(PLUMBING) or rng.random() < float(sys.argv[1]):
            for visit in {1, count}:
                print(play(scenario, (place, visit))[1], place, flush=True)
