"""Tries each part of an installed Evenfall, for .ci/release: `smoke.py NAME`.

With `extras` in the name, the server and the cluster are tried too.
"""

import json
import platform
import subprocess
import sys
import urllib.request
from pathlib import Path

import evenfall

STORY = "hollow-pines"
MILL = Path(__file__).parents[1] / "helpers" / "mill.yaml"


def command(*arguments, text=""):
    done = subprocess.run(["evenfall", *arguments], input=text, capture_output=True, text=True)
    assert done.returncode == 0, (arguments, done.stdout, done.stderr)
    return done.stdout


def basics():
    assert Path(evenfall.__file__).is_relative_to(sys.prefix)
    assert all(hasattr(evenfall, name) for name in evenfall.__all__)
    assert "Nell" in command("run", STORY, "--db", "lodge.db", "--report", "lodge.html")
    asked = command(
        "ask", "lodge.db", "holds", "holder=nell", "claim=cellar-door code 4471", "at=1"
    )
    assert "code-1" in asked
    request = '{"jsonrpc": "2.0", "id": 1, "method": "advance"}\n'
    assert json.loads(command("serve", STORY, "--stdio", text=request))["result"]["tick"] == 1
    assert json.loads(command("test", STORY, "--seeds", "2", "--jobs", "2", "--json"))["passed"]
    assert json.loads(command("schema", "--openapi"))["paths"]
    assert "export" in command("--help")
    command("new", "tale.yaml")
    command("check", "tale.yaml")
    for process in (False, True):
        with evenfall.start(MILL, process=process) as world:
            world.advance(8).result()
            assert world.recall("zoé", query="keys", ranker="bm25", at=1).items


def digests_do_not_depend_on_versions():
    """A fixture from another Python and other libraries begins as a new world does here."""
    for folder in sorted(MILL.parent.glob("saved/format-*"))[-1:]:
        with (
            evenfall.read_world(folder / "whole.db") as saved,
            evenfall.run(folder / "mill.yaml", ticks=0) as new,
        ):
            assert saved.status(at=new.status().bookmark).digest == new.status().digest
            assert saved.snapshot().characters


def extras():
    from distributed import LocalCluster

    serve = ["evenfall", "serve", STORY, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            door = json.loads(server.stdout.readline())
            headers = {"Authorization": f"Bearer {door['token']}"}
            request = urllib.request.Request(f"{door['url']}/v1/advance", b"{}", headers)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert json.load(direct.open(request, timeout=120))["tick"] == 1
        finally:
            server.terminate()
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        command("test", STORY, "--seeds", "2", "--dask", cluster.scheduler_address)


if __name__ == "__main__":
    basics()
    digests_do_not_depend_on_versions()
    if "extras" in sys.argv[1]:
        extras()
    print(f"{sys.argv[1]}: fine on Python {platform.python_version()}")
