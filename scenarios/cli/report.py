"""`evenfall report`."""

from pathlib import Path

from ...runtime.saved_world import SavedWorld
from ..reports.world_page import write_report
from ..terminal.output import print_json, remark
from .options import Who


def report(
    db: Path,
    /,
    *,
    out: Path | None = None,
    who: Who = None,
    since: int = 0,
    until: int | None = None,
    json: bool = False,
) -> None:
    """Draw a saved world as one HTML page, which needs no network.

    Parameters
    ----------
    db
        The saved world. Another process may be writing it.
    out
        The page to write. By default, the name of the saved world with .html.
    who
        The characters to follow, by id or name. By default, as many as fit.
    since
        The first tick to show.
    until
        The last tick to show. By default, the present.
    json
        Print the page's name, and what it leaves out, as JSON.
    """
    with SavedWorld(db) as world:
        out = out or db.with_suffix(".html")
        left_out = write_report(world, out, who, since=since, until=until)
    remark("\n".join([f"Wrote {out}.", *left_out]))
    if json:
        print_json({"out": str(out), "left_out": left_out})
