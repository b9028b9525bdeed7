"""Playing a scenario to its end."""

from collections.abc import Callable, Mapping
from typing import Any

import trio
from attrs import evolve

from ..actors.definition.scenario import Scenario, as_cast
from ..actors.embedding import has_embedder
from ..actors.rules import history
from ..actors.state.hooks import Hooks
from ..actors.state.log import Skipped
from ..actors.storage.reader import Reader
from ..actors.tick.notices import AnyNotice, skip_notice
from ..actors.values.convert import convert_field
from ..actors.values.errors import InvalidError
from ..actors.values.fields import Count
from ..runtime.checked_path import PathLike
from ..runtime.saved_world import SavedWorld
from ..runtime.world import engine_of, running
from .expectations import ExpectationOutcome, judge
from .late_embedder import LateEmbedder
from .loading.load import ScenarioLike
from .open_world import prepared


class RunResult(SavedWorld):
    """A finished run: every read, called without await, and how its expectations came out."""

    expectations: list[ExpectationOutcome]

    def __init__(self, db: PathLike | Reader, scenario: Scenario) -> None:
        if isinstance(db, Reader):
            self._open(db, scenario.code)
        else:
            super().__init__(db, scenario.code)
        scenario = as_cast(scenario, self._moment.stage) if scenario.casting else scenario
        self._moment.declared = scenario.declared
        if has_embedder(scenario):
            self._moment.reader.embedder = LateEmbedder(scenario, self._moment)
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


@trio.lowlevel.enable_ki_protection
async def _advance(
    scenario: Scenario,
    db: PathLike | None,
    overwrite: bool,
    on_tick: Callable[[int], object],
) -> Reader:
    async with running(scenario, db, overwrite=overwrite, is_private=db is None) as world:
        for tick in range((await world.status()).tick, scenario.ticks):
            await world.advance()
            on_tick(tick + 1)
        return engine_of(world).present().reader


def play(
    scenario: Scenario,
    db: PathLike | None = None,
    *,
    overwrite: bool = False,
    on_tick: Callable[[int], object] = lambda tick: None,
) -> RunResult:
    if trio.lowlevel.in_trio_run():
        raise InvalidError("evenfall.run starts trio itself. Under trio, use open_world.")
    reader = trio.run(_advance, scenario, db, overwrite, on_tick)
    return RunResult(reader if db is None else db, scenario)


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

    Without `db` nothing outlasts the result. A file that exists is resumed.
    """
    return play(until(prepared(scenario, seed, hooks, settings), ticks), db)


def until(scenario: Scenario, ticks: int | None) -> Scenario:
    return (
        scenario if ticks is None else evolve(scenario, ticks=convert_field("ticks", ticks, Count))
    )
