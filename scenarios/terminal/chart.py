"""Beliefs, memories and moods as rows of bars, with a column for each tick."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, fsum
from operator import attrgetter
from typing import NamedTuple

from rich.cells import cell_len

from ...actors.rules import history
from ...actors.state.holding_records import HoldingEnded, HoldingSet
from ...actors.state.mind_records import MemoryRecord
from ...actors.state.mood import Mood
from ...actors.state.stage_records import Entity
from ...actors.state.world_state import WorldState
from ...actors.values.errors import clip
from ...actors.values.fields import GENERATED_ID
from ..shared.timeline import Cell, sampled_ticks, strands
from ..shared.words import DIMENSIONS, counted, visible
from .sheet import Piece, Sheet, padded, wrapped
from .story_lines import SMALL_CAST

_BARS = "▁▂▃▄▅▆▇"  # Not the full block, which would run into the row above.
_SIGNS = {
    "suppressed": ("░", "yellow"),
    "inaccessible": ("▒", "yellow"),
    "forgotten": ("×", "red"),
    "replaced": (">", "magenta"),
    **dict.fromkeys(("retracted", "revoked", "abandoned"), ("~", "red")),
}
_FIGURED, _LABELS, _LEAST_LABELS, _LAST = 7, 34, 22, 6
"""Widths: of a column with figures, of the labels at most and at least, and of a last figure."""
_MOST_ROWS, _MOST_CLAIMS, _MOST_MOODS = 120, 15, 8
_Row = tuple[str, list[Cell | None]]


class _Mark(NamedTuple):
    """`sign` is repeated where there is no room for `figure`."""

    sign: str = " "
    figure: str = ""
    style: str = ""


def _bar(share: float, figure: str, style: str) -> _Mark:
    return _Mark(_BARS[max(0, ceil(share * len(_BARS)) - 1)], figure, style)


class _Grid:
    """Columns have figures if they all fit, or with `figured`. They are sampled as they must be."""

    def __init__(self, sheet: Sheet, world: WorldState, *, figured: bool) -> None:
        self.sheet, self.unit = sheet, world.stage.settings.timescale
        self.has_rules = bool(world.stage.definitions and world.stage.definitions.rules)
        last = world.clock.tick
        self.figured = figured or _LEAST_LABELS + _FIGURED * (last + 1) <= sheet.width
        room = sheet.width - (0 if self.figured else _LAST)
        self.step = _FIGURED if self.figured else max(3, len(str(last)) + 1)
        labels = _LEAST_LABELS if self.figured else min(_LABELS, room * 2 // 5)
        self.ticks = sampled_ticks(last, max(2, (room - labels) // self.step))
        self.labels = min(_LABELS + 14, room - self.step * len(self.ticks))

    def head(self, title: str) -> None:
        self.sheet.gap()
        unit = clip(visible(self.unit), 10)
        columns = (padded(str(tick), self.step) for tick in self.ticks)
        corner = padded(title, self.labels - cell_len(unit) - 1)
        self.sheet.line((corner, "bold"), (f"{unit} {''.join(columns)}", "dim"))

    def row(self, label: str, marks: Sequence[_Mark]) -> None:
        first, *rest = wrapped(clip(label, 120), self.labels - 4)
        cells: list[Piece] = []
        for sign, figure, style in marks:
            if self.figured:
                cells += [(sign, style), padded(f" {figure}", self.step - 1)]
            else:
                cells.append((sign * (self.step - 1) + " ", style))
        last = "" if self.figured else f"{marks[-1].figure:>5}"
        self.sheet.line(padded(f"  {first}", self.labels), *cells, last)
        for line in rest:
            self.sheet.line(f"    {line}")

    def note(self, text: str) -> None:
        self.sheet.say(text, "dim", lead="  ")


def chart(sheet: Sheet, world: WorldState, who: Sequence[Entity]) -> None:
    cast = who or world.stage.cast()
    grid = _Grid(sheet, world, figured=len(cast) > SMALL_CAST)
    if len(cast) <= SMALL_CAST:
        beliefs = {_label(world, each): _beliefs(world, each.id, grid.ticks) for each in cast}
        _by_character(grid, "Beliefs", "confidence", beliefs)
        keepers = cast if world.stage.tallies.get("memory") else ()
        memories = {_label(world, each): _memories(world, each.id, grid.ticks) for each in keepers}
        _by_character(grid, "Memories", "salience", memories)
    else:
        _spread_of_claims(grid, world, cast)
    _moods(grid, world, [each for each in cast if world.mind(each.id).emotion])


def _label(world: WorldState, character: Entity) -> str:
    is_shared = len(world.stage.names[character.name]) > 1
    return f"{character.name} ({character.id})" if is_shared else character.name


def _mark_of(cell: Cell | None) -> _Mark:
    if cell is None:
        return _Mark()
    figure = "" if cell.confidence is None else f"{cell.confidence:.2f}"
    if cell.state in _SIGNS:
        sign, style = _SIGNS[cell.state]
        return _Mark(sign, figure, style)
    return _bar(cell.confidence or 0, figure, "cyan")


def _beliefs(world: WorldState, holder: str, ticks: Sequence[int]) -> list[_Row]:
    """A conclusion is marked with the rule that last drew it."""
    made = history.changes(world, holder, HoldingSet) if world.stage.definitions else ()
    rules = {it.claim: f" ∴ {rule}" for _, it in made if (rule := it.record.source.rule)}
    return [(it.text + rules.get(it, ""), cells) for it, cells in strands(world, holder, ticks)]


def _memories(world: WorldState, holder: str, ticks: Sequence[int]) -> list[_Row]:
    """A memory goes by its id, or by its first words if the id was generated."""
    rows: dict[str, _Row] = {}
    for index, (_, mind, changes) in enumerate(history.minds(world, holder, ticks)):
        for _, memory in changes:
            if isinstance(memory, MemoryRecord):
                is_named = not GENERATED_ID.fullmatch(memory.id)
                label = memory.id if is_named else clip(memory.content.text, 26)
                cells = rows.setdefault(memory.id, (label, [None] * len(ticks)))[1]
                cells[index] = Cell(None, "forgotten")
        for name, kept in mind.memories.items():
            rows[name][1][index] = Cell(kept.salience, "available")
    return list(rows.values())


def _by_character(grid: _Grid, title: str, measure: str, cast: dict[str, list[_Row]]) -> None:
    cast = {name: rows for name, rows in cast.items() if rows}
    if not cast:
        return
    crowded = sum(map(len, cast.values())) > _MOST_ROWS
    most = _MOST_ROWS // len(cast) if crowded else _MOST_ROWS
    grid.head(title)
    states: set[str] = set()
    for name, rows in cast.items():
        grid.sheet.say(name)
        for label, cells in rows[:most]:
            grid.row(label, list(map(_mark_of, cells)))
            states.update(cell.state for cell in cells if cell)
        if len(rows) > most:
            grid.note(f"… and {len(rows) - most:,} more.")
    key = [f"{sign} {state}" for state, (sign, _) in _SIGNS.items() if state in states]
    if grid.has_rules and title == "Beliefs":
        key.append("∴ concluded by that rule")
    grid.sheet.line()
    grid.note(", ".join([f"{_BARS[::3]} {measure}", *key]))


def _spread_of_claims(grid: _Grid, world: WorldState, cast: Sequence[Entity]) -> None:
    holders = [Counter[str]() for _ in grid.ticks]
    withheld, forgotten = [0] * len(grid.ticks), [0] * len(grid.ticks)
    for character in cast:
        lost = 0
        for index, (_, mind, changes) in enumerate(history.minds(world, character.id, grid.ticks)):
            rows = mind.holdings.records
            if mind.hidden:
                rows = [row for row in rows if row.accessibility == "available"]
                lost += sum(
                    isinstance(it, HoldingEnded) and it.change == "forgotten" for _, it in changes
                )
            holders[index].update(map(attrgetter("claim.text"), rows))
            withheld[index] += len(mind.holdings.records) - len(rows)
            forgotten[index] += lost
    if not any((*holders, *withheld, *forgotten)):
        return
    peaks = Counter[str]()
    for counts in holders:
        peaks |= counts
    grid.head("Holders")
    for claim, _ in peaks.most_common(_MOST_CLAIMS):
        grid.row(claim, _counts([counts[claim] for counts in holders], len(cast)))
    if len(peaks) > _MOST_CLAIMS:
        grid.note(f"… and {counted(len(peaks) - _MOST_CLAIMS, 'more claim')}.")
    grid.sheet.say("All holdings")
    totals = {
        "available": [counts.total() for counts in holders],
        "withheld": withheld,
        "forgotten so far": forgotten,
    }
    for label, values in totals.items():
        if any(values):
            grid.row(label, _counts(values, max(map(max, totals.values()))))
    grid.sheet.line()
    grid.note(
        f"A cast of {len(cast):,} is summed up: how many hold each claim. "
        "To follow one character, use --who or --report."
    )


def _counts(values: Iterable[int], whole: int) -> list[_Mark]:
    return [_bar(n / whole, _briefly(n), "cyan") if n else _Mark() for n in values]


def _briefly(count: int) -> str:
    if count < 10_000:
        return str(count)
    return f"{count // 1000}k" if count < 1_000_000 else f"{count / 1e6:.2g}M"


def _moods(grid: _Grid, world: WorldState, moved: Sequence[Entity]) -> None:
    if not moved:
        return
    courses = {_label(world, each): list(_course(world, each, grid.ticks)) for each in moved}
    if len(moved) > _MOST_MOODS:
        means = list(map(_mean, zip(*courses.values(), strict=True)))
        courses = {f"The mean of the {len(moved):,} whose moods moved": means}
    grid.head("Moods, -1 to 1")
    for name, moods in courses.items():
        grid.sheet.say(name)
        for key, label in DIMENSIONS.items():
            values = [round(getattr(mood, key), 2) + 0.0 for mood in moods]
            if any(values):
                grid.row(label, [_bar((it + 1) / 2, _signed(it), "green") for it in values])


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("0.", ".").replace("1.00", "1.0").replace("+.00", " .00")


def _course(world: WorldState, character: Entity, ticks: Sequence[int]) -> Iterator[Mood]:
    return (
        step.mind.emotion or character.baseline
        for step in history.minds(world, character.id, ticks)
    )


def _mean(moods: Sequence[Mood]) -> Mood:
    return Mood(*(fsum(getattr(it, key) for it in moods) / len(moods) for key in DIMENSIONS))
