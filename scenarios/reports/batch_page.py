"""The page that shows a batch."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from ...runtime.checked_path import PathLike
from ..batch import result_text
from ..batch.results import BatchResults
from ..shared.safe_write import replacing
from ..shared.words import counted
from .batch_charts import histogram, sweep_of
from .render import render

_FILTERS: dict[str, Callable[..., Any]] = {
    "counted": counted,
    "histogram": histogram,
    "sweep_of": sweep_of,
    "percent": result_text.percent,
    "settings_of": result_text.settings_of,
    "wanted_rate": result_text.wanted_rate,
    "failure_lines": result_text.failure_lines,
    "contrast_lines": result_text.contrast_lines,
    "error_lines": result_text.error_lines,
    "failed_turn_lines": result_text.failed_turn_lines,
    "when_reached": result_text.when_reached,
    "css": lambda share: f"{100 * share:.2f}%",
}


def write_batch_report(result: BatchResults, path: PathLike) -> None:
    """Write one self-contained HTML page about a batch."""
    by_file = groupby(result.scenarios, key=lambda it: it.source)
    stories = [list(settings) for _, settings in by_file]
    page = render("batch.html", _FILTERS, batch=result, stories=stories)
    with replacing(path) as file:
        file.write(page)
