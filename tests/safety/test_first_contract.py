"""Release 1.0's own tests of its contract pass against this one. They come from git's history."""

import os
import re
import subprocess
import sys
import zipfile

from release import COMMIT
from support import LONG, ROOT

OUTGROWN = ["tests/contract/test_turns.py::test_me_has_exactly_these_names"]
"""`me` has gained names. That it has lost none is pinned in surface.txt."""
PAGES = "on_its_page or in_the_manual or up_to_date or signatures"
"""These ask whether 1.0's manual lists all that there is. Its examples are run."""

if LONG:

    def test_the_contract_of_the_first_release_stands(tmp_path):
        archive = tmp_path / "1.0.zip"
        git = ["git", "archive", "-o", archive, COMMIT, "tests", "docs", "pyproject.toml"]
        subprocess.run(git, cwd=ROOT, check=True)
        with zipfile.ZipFile(archive) as files:
            files.extractall(tmp_path)
        # These import 1.0's private modules: for its commands' tests, and to check its manual.
        for name in ("conftest.py", "contract/test_manual.py"):
            path = tmp_path / "tests" / name
            path.write_text(re.sub(r"(?m)^from evenfall\..*", "", path.read_text("utf-8")), "utf-8")

        done = subprocess.run(
            [sys.executable, "-m", "pytest", "tests/contract", "-q", "-k", f"not ({PAGES})"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": "tests"},
            capture_output=True,
            encoding="utf-8",
        )
        print(done.stdout, done.stderr)
        assert re.findall(r"(?m)^(?:FAILED|ERROR) (\S+)", done.stdout) == OUTGROWN
        assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 699
