"""Small stories for the tests of batches."""

import subprocess
import sys
import textwrap

RUMOUR = """\
name: Rumour
ticks: 3
seeds: 12
spaces: [yard]
characters: {ada: {space: yard}, bo: {space: yard}}
things: [well, mill]
predicates: {dry: {object: none}}
facts:
  - {id: drought, claim: well dry, known_by: [ada]}
behaviours:
  - gossip: {chance: 0.25}
triggers:
  - {id: alarm, condition: {type: holds, holder: bo, claim: drought}, target_phase: thirst}
expect:
  - name: Ada knows
    holds: {holder: ada, claim: drought}
  - name: Bo hears
    holds: {holder: bo, claim: drought}
"""

HOOKED = """\
name: Hooked
ticks: 2
hooks: hooks.py
characters: [ada]
expect:
  - {name: It ends, status: {}, is: {tick: 2}}
"""

_HEAD = """\
import os, time
from pathlib import Path
from evenfall import Hooks
hooks = Hooks()
"""


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def hooked(folder, code):
    write(folder, "hooks.py", _HEAD + textwrap.dedent(code))
    return write(folder, "hooked.yaml", HOOKED)


def by_seed(folder, **bodies):
    """A story whose hook does something of its own under some seeds: `_3="os._exit(1)"`."""
    cases = "".join(f"    if seed == {key[1:]}: {body}\n" for key, body in bodies.items())
    head = '@hooks.condition("odd")\ndef odd(world):\n    seed = world.status().seed\n'
    path = hooked(folder, f"{head}{cases}    return False\n")
    trigger = "triggers: [{id: odd, condition: {type: hook, name: odd}, target_phase: odd}]\n"
    return write(folder, path.name, HOOKED + trigger)


def pytest_in(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
