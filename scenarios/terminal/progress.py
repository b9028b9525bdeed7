"""A progress bar on standard error, if that is a terminal."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from ..shared.words import visible
from .sheet import console


@contextmanager
def progress(unit: str, total: int, patience_s: float = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the count so far. Work shorter than `patience_s` has no bar."""
    stderr, stack = console(stderr=True), ExitStack()
    due = time.monotonic() + patience_s if stderr.is_interactive else math.inf

    @cache
    def started() -> Callable[..., None]:
        from rich import progress as bars

        bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.MofNCompleteColumn(" of "),
            bars.BarColumn(),
            bars.TimeRemainingColumn(),
            console=stderr,
            transient=True,
            refresh_per_second=4,
        )
        return partial(stack.enter_context(bar).update, bar.add_task(visible(unit), total=total))

    def show(done: int) -> None:
        if time.monotonic() >= due:
            started()(completed=done)

    with stack:
        show(0)
        yield show
