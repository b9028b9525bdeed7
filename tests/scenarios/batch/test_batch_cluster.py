"""A batch on a real Dask cluster, on this machine's loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from support import until
from tales import RUMOUR, write

import evenfall
from evenfall.scenarios.batch.plan import Options, planned
from evenfall.scenarios.batch.run_batch import played

HOOKS = """
import os, threading, time
from pathlib import Path
from evenfall import Hooks
from lore.moods import GLOOM

hooks, lock, calls = Hooks(), threading.Lock(), []
WORDS = (Path(__file__).parent / "words.txt").read_text()

@hooks.turn
def act(me):
    calls.append(1)
    me.state["seen"] = [WORDS, GLOOM, len(calls) <= 6]

@hooks.condition("never")
def never(world):
    seed, gate = world.status().seed, os.environ.get("GATE")
    if seed == 5 and gate and not os.path.exists(gate):
        Path(gate).write_text(os.environ["WHO"])
        time.sleep(600)
    if seed == 8:
        os._exit(3)
    return 1 / (seed - 9) == 7
"""


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the two workers by name."""
    from distributed import Client

    with ExitStack() as stack:

        def dask(*arguments, **env):
            process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1",
                     "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
                    cwd=tmp_path,
                    env=os.environ | env | {"TMPDIR": str(tmp_path)},
                )
            )  # fmt: skip
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = dask("scheduler", "--port", "0", "--scheduler-file", str(file))
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        options = address, "--nthreads", "1", "--no-nanny"
        workers = {
            name: dask("worker", *options, GATE=str(tmp_path / "gate"), WHO=name) for name in "ab"
        }
        with Client(address, set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        for process in (scheduler, *workers.values()):
            sockets = psutil.Process(process.pid).net_connections()
            assert {it.laddr.ip for it in sockets if it.status == "LISTEN"} == {"127.0.0.1"}
        yield address, workers


def test_a_cluster_that_loses_a_worker_finds_what_this_machine_does(cluster, tmp_path):
    (address, workers), folder, gate = cluster, tmp_path / "story", tmp_path / "gate"
    trigger = "triggers:\n  - {id: never, condition: {type: hook, name: never}, target_phase: x}\n"
    story = write(
        folder, "rumour.yaml", "hooks: hooks.py\n" + RUMOUR.replace("triggers:\n", trigger)
    )
    files = {"hooks.py": HOOKS, "words.txt": "dust", "lore/moods.py": "GLOOM = 3"}
    for name, text in files.items():
        write(folder, name, text)
    here = evenfall.run_batch(story, seeds=20, jobs=1)
    assert [it.seed for it in here.scenarios[0].errors] == [8, 9]

    plans, killed = planned([story], Options(seeds=20)), []

    def meddle():
        """The files go once the batch has begun, and then the worker that is held at the gate."""
        if not killed:
            shutil.rmtree(folder)
            until(lambda: gate.exists() and gate.read_text())
            killed.append(workers.pop(gate.read_text()))
            killed[0].kill()

    there = played(plans, dask=address, on_run=meddle)
    assert there.scenarios[0].errors == here.scenarios[0].errors
    assert there == here
    (survivor,) = workers.values()
    until(lambda: not psutil.Process(survivor.pid).children())


def test_only_what_the_hooks_name_in_their_own_folder_is_shipped(tmp_path):
    from evenfall.scenarios.batch.jobs import Job, with_files

    names = ["../outside.txt", ".env", "data/lines.txt", "unnamed.txt", "near.py", "nearer.py"]
    for name in names:
        write(tmp_path / "story", name, "import nearer, json" * (name == "near.py"))
    code = f"import near\nFILES = {[*names[:3], str(tmp_path / 'outside.txt'), 'x' * 999]}"
    job = with_files(Job(b"", None, str(write(tmp_path, "story/hooks.py", code)), None))
    assert sorted(job.files) == ["data/lines.txt", "hooks.py", "near.py", "nearer.py"]
