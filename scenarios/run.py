"""Playing a scenario to its end."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import trio
from attrs import evolve

from ..actors.definition.scenario import Scenario
from ..actors.rules import history
from ..actors.state.hooks import Hooks
from ..actors.state.log import Skipped
from ..actors.storage.writer import Durability
from ..actors.tick.notices import AnyNotice, skip_notice
from ..actors.values.convert import convert_field
from ..actors.values.errors import InvalidError
from ..actors.values.fields import Count
from ..runtime.checked_path import PathLike
from ..runtime.saved_world import SavedWorld
from ..runtime.world import running
from .expectations import ExpectationOutcome, judge
from .loading.load import ScenarioLike
from .open_world import prepared


class RunResult(SavedWorld):
    """A finished run: every read, called without await, and how its expectations came out."""

    expectations: list[ExpectationOutcome]

    def __init__(self, db: PathLike, scenario: Scenario) -> None:
        super().__init__(db, scenario.code)
        self._moment.declared = scenario.declared
        self._remove: Callable[[], object] = lambda: None
        self.expectations = judge(self._moment, scenario)

    @property
    def passed(self) -> bool:
        """Whether every expectation held. One with a `rate` is not judged by one run."""
        return all(outcome.passed is not False for outcome in self.expectations)

    @property
    def skipped(self) -> list[AnyNotice]:
        """The beats and acts that the world refused."""
        moment = self._moment
        return [
            skip_notice(note, tick, str(moment.mark))
            for tick, note in history.notes(moment, Skipped)
        ]

    def close(self) -> None:
        """Let go of the file, and remove it if it is temporary."""
        super().close()
        self._remove()


async def _advance(
    scenario: Scenario,
    db: PathLike,
    durability: Durability,
    overwrite: bool,
    on_tick: Callable[[int], object],
) -> None:
    async with running(scenario, db, synchronous=durability, overwrite=overwrite) as world:
        for tick in range((await world.status()).tick, scenario.ticks):
            await world.advance()
            on_tick(tick + 1)


def _discard(release: Callable[[], object], folder: str) -> None:
    release()
    shutil.rmtree(folder, ignore_errors=True)


def play(
    scenario: Scenario,
    db: PathLike | None = None,
    *,
    overwrite: bool = False,
    on_tick: Callable[[int], object] = lambda tick: None,
) -> RunResult:
    if trio.lowlevel.in_trio_run():
        raise InvalidError("evenfall.run starts trio itself. Under trio, use open_world.")
    if db is not None:
        trio.run(_advance, scenario, db, "full", overwrite, on_tick)
        return RunResult(db, scenario)
    folder = tempfile.mkdtemp(prefix="evenfall-")
    try:
        trio.run(_advance, scenario, Path(folder, "world.db"), "off", False, on_tick)
        result = RunResult(Path(folder, "world.db"), scenario)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    result._remove = weakref.finalize(result, _discard, result._release, folder)
    return result


def run(
    scenario: ScenarioLike,
    db: PathLike | None = None,
    *,
    ticks: int | None = None,
    seed: int | None = None,
    hooks: Hooks | None = None,
    settings: Mapping[str, Any] | None = None,
) -> RunResult:
    """Play a scenario up to the tick `ticks`, by default its own, and judge its expectations.

    Without `db` the file is temporary, and goes with the result. One that exists is resumed.
    """
    return play(until(prepared(scenario, seed, hooks, settings), ticks), db)


def until(scenario: Scenario, ticks: int | None) -> Scenario:
    return (
        scenario if ticks is None else evolve(scenario, ticks=convert_field("ticks", ticks, Count))
    )
