"""A world's actions and arcs, as the page's script reads them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from ...actors.operations.choosing.arcs import FoundArc
from ...actors.operations.choosing.why_action import what_was_done
from ...actors.rules import history
from ...actors.state.claim_text import sentence
from ...actors.state.log import EventRecord
from ...actors.values.errors import clip
from ..shared.deeds import all_arcs, deed_in_words
from .page_budget import Budget
from .runs import Phrases
from .scope import Scope
from .spread_data import Spread


def deeds_in(scope: Scope) -> list[EventRecord]:
    """With `who`, those that one of them did or suffered."""
    wanted, definitions = {it.id for it in scope.who}, scope.world.stage.definitions
    return [
        it
        for it in (history.events(scope.world) if definitions else ())
        if it.deed and it.tick >= scope.first and (not wanted or wanted & {it.source, it.target})
    ]


def arcs_in(scope: Scope) -> list[FoundArc]:
    """Those that end within it. With `who`, those in which one of them has a role."""
    wanted = {it.id for it in scope.who}
    return [
        it
        for it in all_arcs(scope.world)
        if it.last_tick >= scope.first and (not wanted or wanted & {*it.roles.values()})
    ]


def _rarest(deeds: Sequence[EventRecord], first: Collection[str | None], most: int) -> list[int]:
    """So that a common action does not crowd out a rare one."""
    seen, ranks = Counter[str](), []
    for at, it in enumerate(deeds):
        seen[it.type] += 1
        ranks.append((it.id not in first, seen[it.type], at))
    return sorted(at for *_, at in sorted(ranks)[:most])


class DeedData:
    """Make it before the spread's proofs are added, since it adds the premises of the actions."""

    def __init__(self, scope: Scope, spread: Spread, said: Phrases, budget: Budget) -> None:
        self._world, self._spread, self._said, self._budget = scope.world, spread, said, budget
        deeds, arcs = deeds_in(scope), arcs_in(scope)
        shown = arcs[: budget.arcs]
        steps = {event for it in shown for event in it.events}
        self.deeds = [self._deed(deeds[at]) for at in _rarest(deeds, steps, budget.actions)]
        self.arcs = [
            {
                "who": list(it.roles.values()),
                "arc": it.arc,
                "tick": it.last_tick,
                "text": self._short(it.text),
                "events": it.events,
            }
            for it in shown
        ]
        self.left_out: dict[tuple[str, ...], int] = {
            ("action",): len(deeds) - len(self.deeds),
            ("arc",): len(arcs) - len(shown),
        }

    def _short(self, text: str) -> str:
        return clip(text, 2 * self._budget.letters)

    def _deed(self, event: EventRecord) -> dict[str, Any]:
        deed, stage, actor = event.deed, self._world.stage, event.source
        assert deed and actor
        causes = filter(None, map(self._world.log.event, deed.causes))
        return {
            "id": event.id,
            "tick": event.tick,
            "action": event.type,
            "who": list(filter(None, (actor, event.target))),
            "text": self._short(deed_in_words(stage, event)),
            "unmet": deed.unmet and self._short(sentence(stage, deed.unmet)),
            "reasons": [[self._short(it.text), it.weight] for it in deed.reasons],
            "causes": [
                [it.id, it.tick, self._short(what_was_done(stage, it))]
                for it in causes
                if not it.told
            ],
            "premises": [
                [
                    self._said[it.claim.text],
                    self._spread.node(actor, it.claim, it.source) if it.source else None,
                ]
                for it in deed.premises
            ],
        }
