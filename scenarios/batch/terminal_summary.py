"""A batch's results in a terminal. No line is wrapped, so that a command can be copied whole."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len

from ..shared.words import counted, listed
from ..terminal.sheet import Piece, Sheet, padded
from . import result_text
from .result_text import percent
from .results import BatchResults, ExpectationResult, Reach, ScenarioResult, UnlearnedFact

_MOST = 12
"""How many skipped beats, and how many facts, are listed."""
_UNDER = " " * 8


def _column(texts: Sequence[str]) -> list[str]:
    width = max(map(cell_len, texts), default=0) + 2
    return [padded(text, width) for text in texts]


def _mark(it: ExpectationResult) -> Piece:
    if not it.runs:
        return "----  ", "dim"
    if not it.passed:
        return "FAIL  ", "bold red"
    return "pass  ", "green" if it.conclusive else "yellow"


def _reaches(verb: str, items: Sequence[Reach], result: ScenarioResult) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for name, it in zip(_column([it.name for it in items]), items, strict=True):
        if not it.runs:
            lines.append([name, (f"never {verb}", "yellow")])
            continue
        share = f"{percent(it.runs / result.coverage.runs):>5} of runs  "
        again = f"; {it.times / it.runs:.1f} times in each" if it.times > it.runs else ""
        lines.append([name, share, (result_text.when_reached(it, result.timescale) + again, "dim")])
    return lines


def _some(lines: Sequence[str]) -> list[list[Piece]]:
    more = [f"and {len(lines) - _MOST:,} more"] * (len(lines) > _MOST)
    return [[line] for line in (*lines[:_MOST], *more)]


def _fact(fact: UnlearnedFact) -> str:
    name = fact.claim if fact.id in (None, fact.claim) else f"{fact.id}: {fact.claim}"
    return f"{name} ({listed(fact.known_by)})" if fact.known_by else name


def _coverage(sheet: Sheet, result: ScenarioResult) -> None:
    coverage, facts = result.coverage, result.coverage.unlearned_facts
    skipped = [
        f"{it.place}: {it.operation} at {result.timescale} {it.tick}, in "
        f"{percent(it.runs / coverage.runs)} of runs. With seed {it.seed}: {it.reason}"
        for it in coverage.skipped_beats
    ]
    phases = coverage.phases if len(coverage.phases) > 1 else ()
    sections: dict[str, list[list[Piece]]] = {
        "Triggers, and when they first fired": _reaches("fired", coverage.triggers, result),
        "Phases, and when they were first reached": _reaches("reached", phases, result),
        "Arcs, and when they were first complete": _reaches("happened", coverage.arcs, result),
        "Rules, goals and actions that never fired": [
            [result_text.unfired_line(it)] for it in coverage.unfired
        ],
        "Beats that were skipped": _some(skipped),
        "Facts that nobody ever learned": _some([_fact(it) for it in facts if not it.known_by]),
        "Facts that stayed with those who began with them": _some(
            [_fact(it) for it in facts if it.known_by]
        ),
    }
    if any(sections.values()):
        sheet.gap()
    for heading, lines in sections.items():
        if lines:
            sheet.line("  ", (heading, "bold"))
        for line in lines:
            sheet.line("    ", *line)


def _scenario(sheet: Sheet, result: ScenarioResult) -> None:
    sheet.gap()
    title = result_text.title_of(result), "bold"
    if not result.planned:
        sheet.line(title, ": ", ("did not load", "bold red"))
        return
    runs = counted(result.planned, "run")
    if result.runs < result.planned:
        runs = f"{result.runs:,} of {runs}"
    else:
        first, last = result.seeds[0].seed, result.seeds[-1].seed
        runs += f", seed {first}" if first == last else f", seeds {first} to {last}"
    sheet.line(title, f" ({result.source}): {runs}")
    for it in result.expectations if result.runs else ():
        sheet.line("  ", _mark(it), it.name)
        if it.example:
            for line in result_text.failure_lines(it, result.timescale):
                sheet.line(_UNDER, line)
        elif it.excluded or (it.bounds and it.runs):
            sheet.line(_UNDER, (result_text.verdict_of(it), "dim" if it.conclusive else "yellow"))
            for line in result_text.contrast_lines(it, result.timescale):
                sheet.line(_UNDER, (line, "dim"))
    _faults(sheet, result)
    if result.coverage.runs:
        _coverage(sheet, result)


def _faults(sheet: Sheet, result: ScenarioResult) -> None:
    if result.errors:
        sheet.line("  ", ("ERROR ", "bold red"), counted(len(result.errors), "run"), " erred")
        for line in result_text.error_lines(result.errors):
            sheet.line(_UNDER, line)
    if result.failed_turns:
        count, *lines = result_text.failed_turn_lines(result.failed_turns)
        sheet.line("  ", ("WARN  ", "bold yellow"), count)
        for line in lines:
            sheet.line(_UNDER, line)


def _sweep(sheet: Sheet, results: Sequence[ScenarioResult]) -> None:
    """The expectations whose rate depends on the setting, side by side."""
    labels = _column([result_text.settings_of(it) for it in results])
    columns = zip(*(it.expectations for it in results), strict=False)
    moved = [column for column in columns if len({it.rate for it in column}) > 1]
    if moved:
        sheet.heading(f"{results[0].name}, across the sweep")
    for column in moved:
        sheet.line("  ", column[0].name)
        for label, it in zip(labels, column, strict=True):
            sheet.line("    ", _mark(it), label, result_text.rate_of(it))


def _total(sheet: Sheet, batch: BatchResults) -> None:
    judged = [it for result in batch.scenarios for it in result.expectations if it.runs]
    failed = sum(not it.passed for it in judged)
    erred = sum(len(it.errors) for it in batch.scenarios if it.planned)
    unloaded = sum(not it.planned for it in batch.scenarios)
    parts = [f"{counted(len(judged) - failed, 'expectation')} passed"]
    parts += [f"{failed:,} failed"] * bool(failed)
    if idle := sum(
        not it.runs and it.passed for each in batch.scenarios for it in each.expectations
    ):
        parts.append(f"{idle:,} did not apply")
    parts += [f"{counted(erred, 'run')} erred"] * bool(erred)
    parts += [f"{counted(unloaded, 'scenario')} did not load"] * bool(unloaded)
    if turns := sum(it.failed_turns.count for it in batch.scenarios if it.failed_turns):
        parts.append(f"{counted(turns, 'turn')} failed")
    sheet.gap()
    if unsure := sum(not it.conclusive for it in judged):
        doubt = f"Too few seeds to tell for {counted(unsure, 'rate')}: try a higher --seeds."
        sheet.line((doubt, "yellow"))
    runs = counted(sum(it.runs for it in batch.scenarios), "run")
    opening = f"Interrupted after {runs}. So far," if batch.interrupted else f"In {runs},"
    sheet.line((f"{opening} {listed(parts)}.", "bold green" if batch.passed else "bold red"))


def show_found(batch: BatchResults, arc: str) -> None:
    with Sheet() as sheet:
        for result in (it for it in batch.scenarios if it.planned):
            found, runs = result.find(arc), counted(result.coverage.runs, "run")
            sheet.gap()
            share = f"{arc} happens in {f'{len(found):,}' if found else 'none'} of {runs}."
            sheet.line((result_text.title_of(result), "bold"), f" ({result.source}): {share}")
            seeds = _column([f"seed {it}" for it in found])
            ticks = _column([f"{result.timescale} {it}" for it in found.values()])
            for seed, *cells in zip(found, seeds, ticks, strict=True):
                sheet.line("  ", *cells, result.replay(seed))
            _faults(sheet, result)
        if batch.interrupted:
            sheet.line(("Interrupted: these are the runs that had ended.", "bold red"))


def show(batch: BatchResults) -> None:
    with Sheet() as sheet:
        for _, group in groupby(batch.scenarios, lambda it: it.source):
            results = list(group)
            for result in results:
                _scenario(sheet, result)
            _sweep(sheet, [it for it in results if it.coverage.runs])
        _total(sheet, batch)
