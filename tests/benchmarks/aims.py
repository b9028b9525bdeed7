"""A row of the table, and the aim that it is held to."""

from collections.abc import Callable
from typing import NamedTuple


class Aim(NamedTuple):
    text: str
    is_met: Callable[[float, float], bool]


def at_most(ratio):
    return Aim(f"≤ {ratio}", lambda ours, peer: ours <= ratio * peer)


def at_least(ratio):
    return Aim(f"≥ {ratio}", lambda ours, peer: ours >= ratio * peer)


def within(amount, unit):
    """An aim for Evenfall's own figure, whatever the peer's."""
    return Aim(f"≤ {amount:,} {unit}", lambda ours, _: ours <= amount)


def _shown(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


HEADING = "| Work / peer | Evenfall | Peer | Ratio | Aim |\n|---|---:|---:|---:|---|"


def line(label, ours, peer, unit, aim=None):
    ratio = f"{ours / peer:.2f}" if ours >= peer / 10 else f"{ours / peer:.4f}"
    verdict = aim.text + ("" if aim.is_met(ours, peer) else ", **missed**") if aim else ""
    return f"| {label} | {_shown(ours)} {unit} | {_shown(peer)} {unit} | {ratio} | {verdict} |"


def timed(label, times, aim=None):
    """The row for the last two works that `side_by_side` timed: ours, then the peer."""
    *_, ours, peer = times.values()
    return label, ours * 1e3, peer * 1e3, "ms", aim
