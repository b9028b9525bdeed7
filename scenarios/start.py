"""Starting a scenario as a world in the background of any program."""

from asyncio import AbstractEventLoop
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..actors.state.hooks import Hooks
from ..actors.tick.notices import NoticeKind
from ..actors.values.convert import convert_field
from ..actors.values.errors import InvalidError
from ..runtime.background.background_world import BackgroundWorld
from ..runtime.background.dispatcher import Launch
from ..runtime.background.game_loop import GameLoop
from ..runtime.background.process_host import ProcessHost
from ..runtime.background.thread_host import ThreadHost
from ..runtime.checked_path import PathLike, checked_path
from ..runtime.world import Synchronous, wanted_kinds
from .loading.load import ScenarioLike
from .open_world import prepared


def start(
    scenario: ScenarioLike,
    db: PathLike | None = None,
    *,
    seed: int | None = None,
    hooks: Hooks | None = None,
    settings: Mapping[str, Any] | None = None,
    synchronous: Synchronous = "full",
    process: bool = False,
    notices: Sequence[NoticeKind] | None = None,
    loop: AbstractEventLoop | None = None,
) -> BackgroundWorld:
    """Run a world on a thread, or with `process` in a child process, until it is closed.

    Without `db` the file is temporary. One that exists is resumed, and its seed stands. With
    `synchronous="normal"` writes are quicker, and a power cut may lose the last of them.
    `notices` names the kinds that `poll` gives; by default, all. With `loop`, async hooks run on
    that asyncio loop.
    """
    if loop is not None and process:
        raise InvalidError(
            "a child process cannot run hooks on this one's loop. Drop `process` or `loop`."
        )
    launch = Launch(
        partial(prepared, scenario, seed, hooks, settings),
        None if db is None else checked_path("db", db).absolute(),
        convert_field("synchronous", synchronous, Synchronous),
        wanted_kinds(notices, "notices"),
        None if loop is None else GameLoop(loop),
    )
    host = ProcessHost if convert_field("process", process, bool) else ThreadHost
    return BackgroundWorld(host(launch))
