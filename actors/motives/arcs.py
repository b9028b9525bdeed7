"""Finding an arc in the history, a moment at a time.

Each happening is filed under the steps that it fits. One that fits the last step starts a search
back through the others, so a moment costs little however long the history is.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..reasoning.patterns import Binding, bind, is_variable
from ..rules import history
from ..rules.holds import canon_on
from ..state.definitions import ArcRecord
from ..state.log import STAGE, Entry
from ..state.stage import Stage
from ..state.stage_editor import stage_after
from ..state.world_state import WorldState
from ..values import limits
from ..values.errors import TooLargeError, quoted
from ..values.fields import spellings
from .behind import behind, key_of
from .happenings import Happening, fitted, happenings

Roles = frozenset[tuple[str, Any]]


class Fit(NamedTuple):
    """`behind` is filled in only for a step that has `because`."""

    happening: Happening
    binding: Binding
    behind: set[Hashable]


def _order(fit: Fit) -> Any:
    return fit.happening.order


def _joined(binding: Binding, more: Binding) -> Binding | None:
    found: Binding | None = binding
    for name, value in more.items():
        found = None if found is None else bind(found, name, value)
    return found


class _Fits:
    """Those of one step, oldest first: by their roles, and by what `behind` calls them."""

    def __init__(self) -> None:
        self.by_roles: dict[Roles, list[Fit]] = {}
        self.by_key = defaultdict[Hashable, list[Fit]](list)
        self._having = defaultdict[tuple[str, Any], list[Roles]](list)

    def add(self, fit: Fit) -> tuple[list[Fit], list[Fit]]:
        """Gives the lists that have grown."""
        if (roles := frozenset(fit.binding.items())) not in self.by_roles:
            self.by_roles[roles] = []
            for role in roles:
                self._having[role].append(roles)
        grown = self.by_roles[roles], self.by_key[key_of(fit.happening)]
        for each in grown:
            each.append(fit)
        return grown

    def like(self, binding: Binding) -> Iterator[list[Fit]]:
        """At least those that agree with a binding."""
        names = [name for name, _ in next(iter(self.by_roles), ()) if name in binding]
        lists = (self._having.get((name, binding[name]), []) for name in sorted(names))
        return map(self.by_roles.__getitem__, min(lists, key=len, default=self.by_roles))


class ArcFinder:
    """`found` has the steps for each set of roles, at its earliest ending."""

    def __init__(self, arc: ArcRecord, *, one_will_do: bool = False) -> None:
        self.arc, self._one_will_do = arc, one_will_do
        self.found: dict[Roles, Sequence[Fit]] = {}
        self._shapes = (*arc.steps, *arc.unless)
        self._fits = [_Fits() for _ in self._shapes]
        self._kinds: set[str] = {it.kind for it in self._shapes}
        self._kinds.update(["fact"] * any(it.canon is not None for it in self._shapes))
        self._has_lost_cause = any(
            it.kind == "loses" and it.because is not None for it in arc.steps
        )
        self._kinds.update(["learns", "tell", "event"] * self._has_lost_cause)
        self._canon, self._grown, self._tries = Stage(), list[list[Fit]](), 0

    def read(self, world: WorldState) -> None:
        """All the history that leads to a moment."""
        shapes = self._shapes
        types = {
            it
            for shape in shapes
            for it in (spellings(shape.name or "") if shape.kind == "event" else [shape.kind])
        }
        if self._has_lost_cause:
            types = {name[5:] for name in world.stage.tallies if name.startswith("type ")}
        in_minds = [
            it for it in shapes if it.kind in ("learns", "loses") or it.believed is not None
        ]
        minds = [it.to if it.kind == "tell" else it.by for it in in_minds]
        is_named = all(it and not is_variable(it) for it in minds)
        actors = (
            sorted(set(filter(None, minds))) if is_named else [it.id for it in world.stage.cast()]
        )
        for entry in history.moments(world, [STAGE] * ("fact" in self._kinds) + actors, types):
            self.follow(world, entry)

    def follow(self, world: WorldState, entry: Entry) -> None:
        self._grown, self._tries = [], 0
        found = happenings(
            entry.number, entry.tick, entry.changed, entry.logged.values(), self._kinds
        )
        for _, alike in groupby(found, key=lambda it: it.order[1]):
            same_step = list(alike)
            for it in same_step:
                if self._one_will_do and self.found:
                    return
                self._take(world, it, same_step)

    def would_be_found(self, world: WorldState, entry: Entry) -> bool:
        """If a moment that is not yet saved came next. Nothing of it is kept."""
        if self.found:
            return True
        canon = self._canon
        try:
            self.follow(world, entry)
            return bool(self.found)
        finally:
            self.found, self._canon = {}, canon
            for each in self._grown:
                each.pop()

    def _take(self, world: WorldState, it: Happening, same_step: list[Happening]) -> None:
        if it.kind == "fact":
            self._canon = stage_after(self._canon, [it.change])
        last = len(self.arc.steps) - 1
        for at, shape in enumerate(self._shapes):
            if (binding := fitted(shape, it, {})) is None:
                continue
            if shape.canon is not None and shape.canon != self._is_canon(it):
                continue
            fit = Fit(it, binding, set() if shape.because is None else behind(world, it, same_step))
            if at != last:
                self._grown += self._fits[at].add(fit)
                continue
            self._tries = 0
            for roles, steps in self._back_from([fit], binding):
                self.found.setdefault(frozenset(roles.items()), steps)
                if self._one_will_do:
                    break

    def _is_canon(self, it: Happening) -> bool:
        return it.claim is not None and canon_on(self._canon, it.claim)[0] == "agrees"

    def _back_from(self, later: list[Fit], binding: Binding) -> Iterator[tuple[Binding, list[Fit]]]:
        at = len(self.arc.steps) - len(later) - 1
        if at < 0:
            if frozenset(binding.items()) not in self.found and not self._is_broken(later, binding):
                yield binding, later
            return
        for fit in self._candidates(at, later, binding):
            self._tries += 1
            if self._tries > limits.MATCHES:
                raise TooLargeError(
                    f"the arc {quoted(self.arc.id)} is past the limit of {limits.MATCHES:,} "
                    "matches at a time. Give its steps a variable in common, or `within`."
                )
            if (joined := _joined(binding, fit.binding)) is not None:
                yield from self._back_from([fit, *later], joined)

    def _candidates(self, at: int, later: list[Fit], binding: Binding) -> Iterable[Fit]:
        """Of those with the same roles the latest leaves most room, but the first opens a story."""
        arc, fits, end = self.arc, self._fits[at], _order(later[0])
        since = 0 if arc.within is None else later[-1].happening.tick - arc.within
        needs = [
            fit.behind
            for fit, shape in zip(later, arc.steps[at + 1 :], strict=True)
            if shape.because == at
        ]
        if needs:
            causes = (
                it for key in needs[0].intersection(*needs[1:]) for it in fits.by_key.get(key, ())
            )
            return sorted(
                (it for it in causes if _order(it) < end and it.happening.tick >= since), key=_order
            )
        found: list[Fit] = []
        for alike in fits.like(binding):
            first = bisect_left(alike, since, key=lambda it: it.happening.tick)
            stop = bisect_left(alike, end, key=_order)
            if first < stop:
                places = (
                    range(first, stop)
                    if arc.steps[at].because is not None
                    else {stop - 1, stop - 1 if at else first}
                )
                found += (alike[it] for it in sorted(places))
        return found

    def _is_broken(self, steps: Sequence[Fit], binding: Mapping[str, Any]) -> bool:
        for fits in self._fits[len(steps) :]:
            for alike in fits.like(binding):
                after_first = bisect_right(alike, _order(steps[0]), key=_order)
                is_inside = after_first < bisect_left(alike, _order(steps[-1]), key=_order)
                if is_inside and _joined(binding, alike[0].binding) is not None:
                    return True
        return False
