import json
import os
from typing import NamedTuple

import pytest
from hypothesis import settings
from millbrook import village

from evenfall.scenarios.cli.dispatch import dispatch
from evenfall.scenarios.shared import shell_quote

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is meant to be installed, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("EVENFALL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[-1]}"
    return report


class Shown(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def prose(self):
        """The results, however they were wrapped."""
        return " ".join(self.out.split())

    @property
    def json(self):
        return json.loads(self.out)

    def row(self, label):
        """What follows a label, on the first line that begins with it."""
        lines = (line.strip() for line in self.out.splitlines())
        return next(line for line in lines if line.startswith(label)).removeprefix(label).split()


@pytest.fixture
def shell(tmp_path, monkeypatch, capfd):
    """Runs a command in this process and in an empty folder, piped and 80 columns wide."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        status = dispatch(list(map(str, arguments)))
        return Shown(status, *(it.replace(os.linesep, "\n") for it in capfd.readouterr()))

    return run


@pytest.fixture
def posix_quotes(monkeypatch):
    """For a test that splits a command with shlex, which knows nothing of Windows's quotes."""
    monkeypatch.setattr(shell_quote, "for_windows", shell_quote.for_posix)


@pytest.fixture
async def world():
    async with village() as opened:
        yield opened


@pytest.fixture
def db(tmp_path):
    return tmp_path / "millbrook.db"
