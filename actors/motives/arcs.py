"""Finding an arc in the history, a moment at a time.

Each happening is filed under the steps that it fits. One that fits the last step starts a search
back through the others, so a moment costs little however long the history is.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..reasoning.patterns import Binding, bind, binding_of, is_variable, roles_of
from ..rules import history
from ..rules.holds import canon_on
from ..state.definitions import ArcProgress, ArcRecord, FitRecord
from ..state.log import STAGE, Entry
from ..state.stage import Stage
from ..state.stage_editor import stage_after
from ..state.stage_records import FactRecord
from ..state.world_state import WorldState
from ..values import limits
from ..values.errors import TooLargeError, quoted
from ..values.fields import spellings
from .causes import behind, key_of
from .happenings import Happening, fitted, happenings

Roles = frozenset[tuple[str, Any]]


class Fit(NamedTuple):
    """`behind` is filled in only for a step that has `because`."""

    happening: Happening
    binding: Binding
    behind: set[Hashable]
    key: Hashable
    """What `behind` calls it."""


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
        grown = self.by_roles[roles], self.by_key[fit.key]
        for each in grown:
            each.append(fit)
        return grown

    def like(self, binding: Binding) -> Iterator[list[Fit]]:
        """At least those that agree with a binding."""
        names = [name for name, _ in next(iter(self.by_roles), ()) if name in binding]
        lists = (self._having.get((name, binding[name]), []) for name in sorted(names))
        return map(self.by_roles.__getitem__, min(lists, key=len, default=self.by_roles))


def _latest(fits: list[Fit], following: list[Fit], causes: Container[Hashable]) -> list[Fit]:
    """Of those that are alike, the last before each that follows, and the last of all."""
    ends, last = list(map(_order, following)), {}
    for it in fits:
        alike = frozenset(it.binding.items()), frozenset(filter(causes.__contains__, it.behind))
        last[alike, bisect_right(ends, _order(it))] = it
    return sorted(last.values(), key=_order)


_PARTS = {2: ("event", "who"), 3: ("who", "claim", "source")}


def _parts_of(key: Any) -> dict[str, Any]:
    if isinstance(key, str):
        return {"event": key}
    return dict(zip(_PARTS.get(len(key), ()), key, strict=False))


def _key_in(it: FitRecord) -> Hashable:
    if it.event:
        return (it.event, it.who) if it.who else it.event
    return (it.who, it.claim, it.source) if it.source else (0, it.rank, "", 0)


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
        since = self._resume(*history.last_gap(world))
        for entry in history.moments(world, [STAGE] * ("fact" in self._kinds) + actors, types):
            if entry.number > since:
                self.follow(world, entry)

    def _resume(self, gap: int, records: list[Any]) -> int:
        """The moment after which to read. Of what is older, only scraps may have been kept."""
        saved = (it for it in records if type(it) is ArcProgress and it.arc == self.arc)
        progress = next(saved, None) if self._one_will_do else None
        could_mislead = self.arc.unless or any(
            it.canon is not None or it.believed is not None for it in self._shapes
        )
        if not (progress or could_mislead):
            return 0
        self._canon = stage_after(Stage(), (it for it in records if type(it) is FactRecord))
        if progress:
            self.found = {frozenset(): ()} if progress.is_found else {}
            keys = {it.rank: _key_in(it) for it in progress.fits}
            for it in progress.fits:
                fit = Fit(
                    happening=Happening(order=(0, it.rank, "", 0), kind="", tick=it.tick),
                    binding=binding_of(it.roles),
                    behind={keys[rank] for rank in it.behind},
                    key=keys[it.rank],
                )
                self._fits[it.step].add(fit)
        return gap

    def progress(self, tick: int, is_traceable: Callable[[Hashable], bool]) -> ArcProgress:
        """All that could decide whether later happenings complete the arc."""
        steps, kept = self.arc.steps, dict[int, list[Fit]]()
        since = 0 if self.arc.within is None else tick - self.arc.within
        for at in reversed(range(0 if self.found else len(self._shapes))):
            every = self._fits[at].by_roles.values()
            fits = sorted(
                (it for alike in every for it in alike if it.happening.tick >= since), key=_order
            )
            if needing := [later for later, it in enumerate(steps) if it.because == at]:
                causes = set[Hashable]().union(*(it.behind for n in needing for it in kept[n]))
                kept[at] = [it for it in fits if it.key in causes or is_traceable(it.key)]
            else:
                because = steps[at].because if at < len(steps) else None
                earlier = () if because is None else self._fits[because].by_key
                kept[at] = _latest(fits, kept[at + 1] if at + 1 < len(steps) else [], earlier)
        listed = sorted(((at, it) for at in kept for it in kept[at]), key=lambda it: _order(it[1]))
        ranks = {it: rank for rank, it in enumerate(dict.fromkeys(_order(it) for _, it in listed))}
        by_key = {it.key: ranks[_order(it)] for _, it in listed}
        records = (
            FitRecord(
                step=at,
                rank=ranks[_order(it)],
                tick=it.happening.tick,
                roles=roles_of(it.binding),
                behind=tuple(sorted(by_key[key] for key in it.behind if key in by_key)),
                **_parts_of(it.key),
            )
            for at, it in listed
        )
        return ArcProgress(arc=self.arc, is_found=bool(self.found), fits=tuple(records))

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
            causes = set() if shape.because is None else behind(world, it, same_step)
            fit = Fit(happening=it, binding=binding, behind=causes, key=key_of(it))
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
