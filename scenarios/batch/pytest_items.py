"""A story file under pytest: it is played once, and each expectation is a test."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from ...actors.values.errors import EvenfallError
from ..expectations import title_of
from ..shared.words import visible
from . import result_text
from .plan import Options, Plan, Unloaded, planned
from .pytest_plugin import FAILED_TURNS
from .results import ScenarioResult, distinct
from .run_batch import played


class StoryFile(pytest.File):
    launch: Plan | Unloaded

    def collect(self) -> Iterator[pytest.Item]:
        """A file that does not load is a failing test, since an error here would stop them all."""
        option, here = self.config.option, Path.cwd()
        path = self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        options = Options(seeds=option.evenfall_seeds, timeout=option.evenfall_timeout)
        try:
            (self.launch,) = planned([path], options)
        except EvenfallError as error:
            self.launch = Unloaded(str(path), {}, error)
        story = self.launch.scenario if isinstance(self.launch, Plan) else None
        expect = [title_of(story, at) for at in range(len(story.expect))] if story else []
        for index, name in enumerate(distinct(expect)):
            yield StoryItem.from_parent(self, name=name, story=self, index=index)
        if not expect:
            yield StoryItem.from_parent(self, name=result_text.ENDS, story=self, index=None)

    @cached_property
    def result(self) -> ScenarioResult:
        batch = played([self.launch], self.config.option.evenfall_jobs)
        if batch.interrupted:
            raise KeyboardInterrupt
        return batch.scenarios[0]


class StoryItem(pytest.Item):
    def __init__(self, *, story: StoryFile, index: int | None, **rest: Any) -> None:
        super().__init__(**rest)
        self._story, self._index = story, index

    def runtest(self) -> None:
        """A seed that errs fails every test of its file: none is known to hold for it."""
        result = self._story.result
        lines = result_text.error_lines(result.errors)
        if result.failed_turns:
            said = map(visible, result_text.failed_turn_lines(result.failed_turns))
            self.add_report_section("call", FAILED_TURNS, "\n".join(said))
        if self._index is not None:
            it = result.expectations[self._index]
            if it.example:
                lines += result_text.failure_lines(it, result.timescale)
            elif it.excluded and not (it.runs or lines):
                pytest.skip(result_text.verdict_of(it))
            elif it.bounds or it.excluded:
                notes = (
                    result_text.verdict_of(it),
                    *result_text.contrast_lines(it, result.timescale),
                )
                self.add_report_section("call", "rate", "\n".join(map(visible, notes)))
        if lines:
            pytest.fail("\n".join(map(visible, lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        launch, line = self._story.launch, ""
        if isinstance(launch, Plan) and self._index is not None:
            line = launch.scenario.origin.place("expect", self._index).rpartition(":")[2]
        return self.path, int(line) - 1 if line.isdigit() else 0, self.name
