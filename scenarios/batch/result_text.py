"""A batch's results in words, for the terminal, JUnit, pytest and reports alike."""

from collections.abc import Sequence

from ...actors.values.errors import placed
from ..shared.words import counted
from .results import ExpectationResult, FailedTurns, Reach, ScenarioResult, SeedError, Unfired
from .sweeps import as_typed

ENDS = "every run reaches its end"
"""The name of the test that stands for a scenario as a whole."""
_SEEDS_SHOWN = 8


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    forms = (f"{share * 100:.{digits}f}" for digits in range(1, 20))
    text = next(form for form in forms if (float(form) in (0, 100)) == (share in (0, 1)))
    return f"{text.removesuffix('.0')}%"


def settings_of(result: ScenarioResult) -> str:
    return ", ".join(f"{key}={as_typed(value)}" for key, value in result.settings.items())


def title_of(result: ScenarioResult) -> str:
    return f"{result.name} [{settings_of(result)}]" if result.settings else result.name


def rate_of(it: ExpectationResult) -> str:
    """The rate that was seen, with its interval."""
    if it.rate is None:
        return "its `if` was false in every run" if it.excluded else "no run reached its end"
    low, high = map(percent, it.interval)
    return f"{percent(it.rate)} of {counted(it.runs, 'run')} (95% interval {low} to {high})"


def wanted_rate(it: ExpectationResult) -> str:
    if it.bounds is None:
        return "every run"
    low, high = (f"{bound * 100:g}%" for bound in it.bounds)
    if it.bounds[1] == 1:
        return f"at least {low}"
    return f"at most {high}" if it.bounds[0] == 0 else f"{low} to {high}"


def seeds_of(seeds: Sequence[int]) -> str:
    more = f" and {len(seeds) - _SEEDS_SHOWN:,} more" if len(seeds) > _SEEDS_SHOWN else ""
    return f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds[:_SEEDS_SHOWN]))}{more}"


def verdict_of(it: ExpectationResult) -> str:
    """One line on how often it held."""
    if it.rate is None:
        return f"Not judged: {rate_of(it)}."
    others = f" Its `if` was false in {counted(it.excluded, 'other run')}." * bool(it.excluded)
    if it.bounds is None:
        where = f"{len(it.failing_seeds):,} of {counted(it.runs, 'run')}"
        return (
            f"Held in {counted(it.runs, 'run') if others else 'every run'}."
            if it.passed
            else f"Failed in {where}: {seeds_of(it.failing_seeds)}."
        ) + others
    doubt = "" if it.conclusive else " Too few seeds to tell."
    return f"Held in {rate_of(it)}; wanted {wanted_rate(it)}.{doubt}{others}"


def contrast_lines(it: ExpectationResult, timescale: str) -> list[str]:
    """A rate allows some runs to go the other way, so those are not said to fail."""
    lines = []
    for each in it.contrasts:
        verb, here, there = "Fails", each.failed, each.other_failed
        if it.bounds:
            verb, here, there = "Holds", each.runs - here, each.other_runs - there
        by = "" if each.tick is None else f" by {timescale} {each.tick}"
        lines.append(
            f"{verb} in {here:,} of {counted(each.runs, 'run')} in which {each.text}{by}, "
            f"and in {there:,} of {counted(each.other_runs, 'other')}."
        )
    return lines


def failure_lines(it: ExpectationResult, timescale: str) -> list[str]:
    """Where an expectation is, how it failed, and how to see it again."""
    lines = [placed(it.place, verdict_of(it)), *contrast_lines(it, timescale)]
    if example := it.example:
        when = "" if example.tick is None else f", {timescale} {example.tick}"
        lines.append(
            f"With seed {example.seed}{when}:"
            if example.wanted
            else f"It held with seed {example.seed}:"
        )
        parts = {"wanted": example.wanted, "got": example.got, "why": example.why}
        parts["replay"] = example.replay
        lines += [f"  {label + ':':8}{text}" for label, text in parts.items() if text]
    return lines


def error_lines(errors: Sequence[SeedError], most: int = 5) -> list[str]:
    """Seeds that erred alike are given together."""
    alike: dict[str, list[SeedError]] = {}
    for error in errors:
        alike.setdefault(error.message, []).append(error)
    lines, groups = list[str](), list(alike.values())
    for group in groups[:most]:
        seeds = [it.seed for it in group if it.seed is not None]
        message = f"With {seeds_of(seeds)}: {group[0].message}" if seeds else group[0].message
        lines += message.splitlines() + [f"  replay: {group[0].replay}"] * bool(seeds)
    if others := sorted(it.seed or 0 for group in groups[most:] for it in group):
        lines.append(f"Other errors with {seeds_of(others)}.")
    return lines


def failed_turn_lines(it: FailedTurns) -> list[str]:
    """How many, and then the first one's error."""
    count = f"{counted(it.count, 'turn')} failed in {counted(it.runs, 'run')}"
    first = SeedError(seed=it.seed, message=it.message, replay=it.replay)
    return [f"{count}, under on_turn_error: skip.", *error_lines([first])]


def unfired_line(it: Unfired) -> str:
    nearest = f" ({it.character}, seed {it.seed})" if it.character else ""
    return placed(it.place, f"{it.kind} {it.id}: {it.reason}{nearest}")


def when_reached(it: Reach, timescale: str) -> str:
    """When it first happened, for one that did."""
    if it.earliest == it.latest:
        return f"{timescale} {it.earliest}"
    return f"{timescale} {it.earliest} to {it.latest}, median {it.median}"
