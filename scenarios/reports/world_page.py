"""The page that shows a saved world."""

from collections.abc import Iterable, Sequence

from ...actors.values.errors import InvalidError, TooLargeError
from ...runtime.checked_path import PathLike
from ...runtime.saved_world import SavedWorld, moment_of, unchanged
from ..shared.safe_write import check_target, replacing
from .page_budget import Budget
from .render import render
from .scope import scope_of
from .world_data import world_data

MOST_BYTES = 9_500_000


def write_report(
    world: SavedWorld,
    path: PathLike,
    who: str | Iterable[str] | None = None,
    *,
    since: int = 0,
    until: int | None = None,
) -> list[str]:
    """Write one self-contained HTML page about a world, and give its notes on what it left out.

    `who` names the characters to follow, and `since` and `until` the first and the last tick.
    """
    return write_page(world, path, who, since=since, until=until)


def write_page(
    world: SavedWorld,
    path: PathLike,
    who: str | Iterable[str] | None = None,
    *,
    since: int = 0,
    until: int | None = None,
    settings: Sequence[str] = (),
    replay: str = "",
) -> list[str]:
    """Only the command that played a world knows its `--set` values, and how to play it again."""
    if not isinstance(world, SavedWorld):
        raise InvalidError("write_report takes a saved world, from `read_world` or `run`.")
    moment = moment_of(world)
    check_target(path, moment.reader.path)
    with unchanged(world):
        scope, budget = scope_of(moment, who or (), since, until), Budget()
    while True:
        with unchanged(world):
            data = world_data(scope, budget)
        page = render("world.html", {}, story=data, settings=settings, replay=replay)
        if len(page.encode(errors="backslashreplace")) <= MOST_BYTES:
            break
        if budget == budget.halved():
            raise TooLargeError("this world does not fit on a page. `evenfall export` has it all.")
        budget = budget.halved()
    with replacing(path) as file:
        file.write(page)
    return list(data["leftOut"])
