"""Opening a scenario as a world, under trio."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import trio
from attrs import evolve

from ..actors.definition.scenario import Scenario
from ..actors.state.hooks import Hooks
from ..actors.values.convert import convert_field
from ..actors.values.errors import InvalidError
from ..actors.values.fields import Whole
from ..runtime.checked_path import PathLike
from ..runtime.world import Synchronous, World, running
from .loading.load import ScenarioLike, load_scenario


def prepared(
    scenario: ScenarioLike,
    seed: int | None = None,
    hooks: Hooks | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Scenario:
    loaded = load_scenario(scenario, hooks=hooks, settings=settings)
    return loaded if seed is None else evolve(loaded, seed=convert_field("seed", seed, Whole))


@asynccontextmanager
async def open_world(
    scenario: ScenarioLike,
    db: PathLike | None = None,
    *,
    seed: int | None = None,
    hooks: Hooks | None = None,
    settings: Mapping[str, Any] | None = None,
    synchronous: Synchronous = "full",
) -> AsyncIterator[World]:
    """Run a world for the length of an `async with` block, under trio.

    Without `db` the file is temporary. One that exists is resumed, and its seed stands. With
    `synchronous="normal"` writes are quicker, and a power cut may lose the last of them.
    """
    if not trio.lowlevel.in_trio_run():
        raise InvalidError("open_world runs under trio. From any other code, use evenfall.start.")
    durability = convert_field("synchronous", synchronous, Synchronous)
    async with running(
        prepared(scenario, seed, hooks, settings), db, synchronous=durability
    ) as world:
        yield world
