"""Holding a scenario's expectations against the history of one run."""

from typing import Any, NamedTuple

import msgspec
from attrs import frozen

from ..actors.definition.expectations import Check
from ..actors.definition.scenario import Scenario
from ..actors.operations.result_patterns import matches, relevant
from ..actors.operations.why import WhyRequest, why
from ..actors.rules import history
from ..actors.state.deeds import Casting
from ..actors.state.world_state import WorldState
from ..actors.values.convert import fields_as_input
from ..actors.values.errors import EvenfallError, KeyPath, NotFoundError
from ..actors.values.prose import as_text
from .loading.key_paths import follow
from .loading.load import ScenarioSource


@frozen
class ExpectationOutcome:
    """`held` is what happened in this run. `passed` is the same, or None for one with a `rate`.

    If it did not hold, `tick` is the first at which it went wrong, `wanted` and `got` say how, and
    `why` explains the belief concerned, if there is one. `place` is its file and line. One whose
    `if` is false in this run has `applies` false: nothing went against it, and `passed` is None.
    """

    name: str
    passed: bool | None
    held: bool
    place: str
    tick: int | None = None
    wanted: str | None = None
    got: str | None = None
    why: str | None = None
    applies: bool = True


def _named(scenario: Scenario, check: Check, path: KeyPath) -> str:
    """In the file's own words, where it has a `$role`."""
    origin, given = scenario.origin, []
    if check.parts:
        parts = (_named(scenario, it, (*path, check.key, at)) for at, it in enumerate(check.parts))
        given.append(f"of [{'; '.join(parts)}]")
    for role, values in (check.casting or {}).items():
        given.append(f"{role}={'|'.join(values)}")
    for key, value in fields_as_input(check.request).items() if check.operation else ():
        if scenario.roles and isinstance(origin, ScenarioSource):
            found, written, _ = follow(origin.data, whole := (*path, check.key, key))
            value = written if len(found) == len(whole) and "$" in str(written) else value
        given.append(str(value))
    when = f"at tick {it}" if isinstance(it := check.when, int) else it
    is_plain = check.is_untimed and len(path) > 2
    return " ".join((check.key, *given)) + ("" if is_plain else f" ({when})")


def title_of(scenario: Scenario, index: int) -> str:
    """An expectation's name, or failing that its read and its `when`. Any draw gives the same."""
    it, path = scenario.expect[index], ("expect", index)
    condition = f" if {_named(scenario, it.if_, (*path, 'if'))}" if it.if_ else ""
    return it.name or _named(scenario, it, path) + condition


def _ticks(expectation: Check, since: int, last: int) -> range:
    if isinstance(expectation.when, int):
        first = final = expectation.when
    else:
        first, final = (
            (last, last) if expectation.when == "end" else expectation.during or (0, last)
        )
    return range(max(first, since), min(final, last) + 1)


def _why(world: WorldState, request: Any) -> str | None:
    holder = getattr(request, "holder", None)
    claims = [request.claim] if hasattr(request, "claim") else getattr(request, "claims", ())
    try:
        texts = [why(world, WhyRequest(holder, claim)).text for claim in claims[:3] if holder]
    except EvenfallError:
        return None
    return " ".join(texts) or None


class _Seen(NamedTuple):
    """Whether a check is true, and the looks that settle it: a world, a check and its result."""

    is_true: bool
    tick: int | None
    looks: list[tuple[WorldState, Check, Any]]


class _Judge:
    def __init__(self, present: WorldState, scenario: Scenario) -> None:
        self._present, self._scenario = present, scenario
        self._last, self._unit = present.clock.tick, present.stage.settings.timescale
        self._since = history.whole_since(present)
        self._timed: dict[int, _Seen] = {}

    def _at(self, world: WorldState, check: Check) -> _Seen:
        """What the story has yet to declare matches nothing."""
        tick = world.clock.tick
        if check.parts:
            seen = [self._at(world, it) if it.is_untimed else self._over(it) for it in check.parts]
            is_true = (all if check.key == "all" else any)(it.is_true for it in seen)
            looks = [look for it in seen if it.is_true == is_true for look in it.looks]
            return _Seen(is_true, tick, looks)
        if check.operation is None:
            drawn = dict((world.stage.kept.one(Casting) or Casting()).roles)
            is_true = all(drawn.get(role) in it for role, it in (check.casting or {}).items())
            return _Seen(is_true, tick, [(world, check, drawn)])
        try:
            got = msgspec.to_builtins(check.operation.answer(world, check.request))
        except NotFoundError as error:
            return _Seen(False, tick, [(world, check, f"an error: {error}")])
        return _Seen(matches(check.is_, got), tick, [(world, check, got)])

    def _over(self, check: Check) -> _Seen:
        """By its own `when`, which is the same at whatever tick its whole is looking."""
        if id(check) not in self._timed:
            ended = f"no {self._unit} to look at: the run ended at {self._last}"
            ended += f", and was compacted up to {self._since}" * bool(self._since)
            seen = _Seen(False, None, [(self._present, check, ended)])
            for tick in _ticks(check, self._since, self._last):
                seen = self._at(self._present.at(tick), check)
                seen = seen._replace(is_true=seen.is_true != (check.when == "never"))
                if seen.is_true == (check.when == "ever"):
                    break
            self._timed[id(check)] = seen
        return self._timed[id(check)]

    def _wanted(self, check: Check, is_part: bool = False) -> str:
        wanted = as_text(check.casting or check.is_)
        if check.parts:
            parts = (self._wanted(it, is_part=True) for it in check.parts)
            wanted = f"{check.key} of [{'; '.join(parts)}]"
        if check.when in ("always", "never", "ever"):
            ticks = _ticks(check, self._since, self._last)
            first, final = (ticks[0], ticks[-1]) if ticks else check.during or (0, self._last)
            wanted = f"{check.when} {wanted}, from {self._unit} {first} to {final}"
        elif is_part and not check.is_untimed:
            wanted += " at the end" if check.when == "end" else f" at {self._unit} {check.when}"
        return f"{_read(check)}: {wanted}" if is_part and not check.parts else wanted

    def outcome(self, index: int) -> ExpectationOutcome:
        whole, place = self._scenario.expect[index], self._scenario.origin.place("expect", index)
        name, is_judged = title_of(self._scenario, index), whole.rate is None
        if whole.if_ and not self._over(whole.if_).is_true:
            return ExpectationOutcome(name=name, passed=None, held=True, place=place, applies=False)
        held, tick, looks = self._over(whole)
        passed = held if is_judged else None
        if held:
            return ExpectationOutcome(name=name, passed=passed, held=True, place=place)
        results = (
            f"{_read(it)}: " * (it is not whole)
            + (got if isinstance(got, str) else as_text(relevant(it.is_, got)))
            for _, it, got in looks
        )
        reasons = (_why(world, it.request) for world, it, _ in looks if tick is not None)
        return ExpectationOutcome(
            name=name,
            passed=passed,
            held=False,
            place=place,
            tick=tick,
            wanted=self._wanted(whole),
            got="; ".join(results),
            why=" ".join(dict.fromkeys(filter(None, reasons))) or None,
        )


def _read(check: Check) -> str:
    given = fields_as_input(check.request).values() if check.operation else ()
    return " ".join((check.key, *map(str, given)))


def judge(present: WorldState, scenario: Scenario) -> list[ExpectationOutcome]:
    return list(map(_Judge(present, scenario).outcome, range(len(scenario.expect))))
