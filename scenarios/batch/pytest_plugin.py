"""Collects `*.story.yaml`. Every run of pytest loads this, so it imports nothing until then."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    import pytest

FAILED_TURNS = "failed turns"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("evenfall", "stories in *.story.yaml").addoption
    add("--evenfall-seeds", type=int, metavar="N", help="seeds to play; default: the story's")
    add("--evenfall-jobs", type=int, metavar="N", help="seeds to play at once; default: every core")
    add("--evenfall-timeout", type=float, metavar="S", help="seconds after which a run is an error")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith((".story.yaml", ".story.yml")):
        return None
    from .pytest_items import StoryFile

    return StoryFile.from_parent(parent, path=file_path)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Once for each story. A warning would fail a test where warnings are errors."""
    stories = {
        report.nodeid.partition("::")[0]: text
        for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
        for title, text in report.sections
        if title == f"Captured {FAILED_TURNS} call"
    }
    for story, text in stories.items():
        terminalreporter.section(f"{FAILED_TURNS} in {story}", yellow=True)
        terminalreporter.line(text)
