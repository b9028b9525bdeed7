"""A character's options, their scores, and its course among them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..reasoning.patterns import ME, Binding, filled, roles_of, spelt
from ..reasoning.query import Proof
from ..reasoning.support import TINY
from ..state.claim_text import sentence
from ..state.claims import Claim
from ..state.deeds import Acted, Noticed, Weighed
from ..state.definitions import ActionRecord, Effect
from ..state.grounds import PremiseRecord, Role
from ..state.holding_records import Source
from ..state.mind import Mind
from ..state.stage import Stage
from ..state.stage_records import CHARACTERS
from ..values import limits
from ..values.errors import TooLargeError, quoted
from .goals import Motives, Stakes, distinct
from .happenings import Happening, fitted
from .repertoire import Action, repertoire_of


class Course(NamedTuple):
    """One way of taking an action. Its `reasons` are all that the score has beyond the weight."""

    action: ActionRecord
    binding: Binding
    score: float
    reasons: list[Weighed]
    premises: list[PremiseRecord]
    causes: list[str]

    @property
    def roles(self) -> dict[str, str]:
        values = ((name, self.binding[name]) for name in self.action.variables)
        return {name[1:]: it.text if isinstance(it, Claim) else it for name, it in values}

    def moves_someone(self, stage: Stage) -> bool:
        movers = (stage.entities.get(self.binding.get(it, it)) for it in self.action.movers)
        return any(it and it.type in CHARACTERS for it in movers)


def worded(stage: Stage, text: str, binding: Binding) -> str:
    """With names for its variables."""
    if "$" not in text:
        return text
    return spelt(
        text,
        {
            name: sentence(stage, it) if isinstance(it, Claim) else stage.name_of(it)
            for name, it in binding.items()
        },
    )


def counted_for(action: ActionRecord, binding: Binding) -> tuple[Role, ...]:
    return roles_of({name: binding[name] for name in action.per})


def spent(action: ActionRecord, binding: Binding, mind: Mind, tick: int) -> str | None:
    """The key that forbids it to repeat now."""
    last = (
        mind.kept.of(Acted).get((action.id, counted_for(action, binding)))
        if action.once or action.cooldown
        else None
    )
    if last and action.once:
        return "once: true"
    return f"cooldown: {action.cooldown}" if last and tick < last.tick + action.cooldown else None


def consider(me: Motives, action: ActionRecord, occasion: str = "") -> None:
    me.asking, me.occasion = f"the action {action.id!r}", f"action {action.id}{occasion}"


def courses_for(me: Motives, action: Action, start: Binding, so_far: int = 0) -> list[Course]:
    record = action.record
    proofs = [
        it
        for it in distinct(action.query.proofs(me, start))
        if not spent(record, it.binding, me.mind, me.clock.tick)
    ]
    if so_far + len(proofs) > limits.OPTIONS:
        raise TooLargeError(
            f"the action {quoted(record.id)} takes {me.me} past the limit of "
            f"{limits.OPTIONS:,} options. Give its clauses a variable in common, or narrow "
            "them."
        )
    return [_scored(me, action, it) for it in proofs]


def stopper(me: Motives, action: Action, start: Binding) -> str:
    """What leaves an action with no option."""
    consider(me, action.record)
    limited = (
        spent(action.record, it.binding, me.mind, me.clock.tick)
        for it in action.query.proofs(me, start)
    )
    return next(limited, None) or action.as_written.stopper(me, start) or ""


def _scored(me: Motives, action: Action, proof: Proof) -> Course:
    record, binding, stage = action.record, proof.binding, me.stage
    reasons, premises, stakes = list[Weighed](), list(filter(None, proof.premises)), Stakes()
    for reason, query in action.reasons:
        if found := next(query.proofs(me, binding), None):
            factor = me.value_of(reason.factor, found.binding) if reason.factor else 1
            reasons.append(
                Weighed(worded(stage, reason.text, found.binding), reason.weight * factor)
            )
            premises += filter(None, found.premises)
    lies, taken_in = [], set()
    for effect in record.effects:
        claim = filled(effect.pattern, binding)
        assert claim
        thinkers = _thinkers(me, effect, binding)
        if effect.is_told and (effect.is_lie or (claim not in taken_in and me.would_lie(claim))):
            lies.append(Weighed(f"it is a lie that {sentence(stage, claim)}", -me.cost_of_a_lie))
        if me.me in thinkers:
            taken_in.add(claim)
        if effect.is_so or me.me in thinkers:
            me.weigh(claim, stakes)
        for thinker in thinkers:
            me.weigh_telling(thinker, claim, stakes)
    for weight, (goal, grounds, _) in stakes.values():
        words = worded(stage, goal.text, grounds.binding) if goal.text else goal.id
        reasons.append(
            Weighed(f"it {'serves' if weight > 0 else 'harms'} the goal “{words}”", weight)
        )
        premises += filter(None, grounds.premises if weight > 0 else ())
    reasons += lies
    things = (
        binding.get(it.term or "", it.term) for it in record.if_ if it.kind in ("sees", "carries")
    )
    causes = [it.deed for it in map(me.mind.kept.of(Noticed).get, things) if it and it.deed]
    score = round(record.weight + sum(it.weight for it in reasons), 12)
    return Course(
        action=record,
        binding=binding,
        score=score,
        reasons=reasons,
        premises=premises,
        causes=causes,
    )


def _thinkers(me: Motives, effect: Effect, binding: Binding) -> list[str]:
    """It knows who is in no space but its own."""
    thinkers = [binding.get(it, it) for it in effect.thinkers]
    if effect.space and binding.get(effect.space, effect.space) == me.space:
        thinkers += [me.me, *me.company]
    return thinkers


def all_courses(me: Motives) -> Iterator[tuple[Action, list[Course]]]:
    count, start = 0, {ME: me.me}
    for action in repertoire_of(me.stage, me.me).actions:
        found = []
        if me.may_hold(action.needs):
            consider(me, action.record)
            found = courses_for(me, action, start, count)
        count += len(found)
        yield action, found


def ranked(me: Motives, courses: Iterable[Course], occasion: str = "") -> list[Course]:
    """Those that score above 0, best first, with `whim` counted in."""
    worthy = [it for it in courses if it.score > TINY]
    if len(worthy) > 1:
        worthy.sort(
            key=lambda it: -it.score * me.whim(f"action {it.action.id}{occasion} {it.roles}")
        )
    return worthy


def choose(me: Motives) -> list[Course]:
    return ranked(me, (it for _, found in all_courses(me) for it in found))


def react(me: Motives, it: Happening) -> list[Course]:
    """To something that it learned, heard, noticed or saw."""
    premises = _premises(me, it)
    if premises is None:
        return []
    found: list[Course] = []
    event = it.event.id if it.event else it.change.deed if it.kind == "notices" else None
    occasion = f" {it.kind} {it.by} {it.name or (it.claim and it.claim.text)}"
    for action in repertoire_of(me.stage, me.me).reactions.get(it.kind, ()):
        assert action.record.upon
        if (start := fitted(action.record.upon, it, {ME: me.me})) is not None:
            consider(me, action.record, occasion)
            found += courses_for(me, action, start, len(found))
    for course in found:
        course.premises[:0] = premises
        course.causes.extend(filter(None, [event]))
    return ranked(me, found, occasion)


def _premises(me: Motives, it: Happening) -> Sequence[PremiseRecord] | None:
    """None for what is already out of its reach."""
    if it.kind == "learns" and it.claim:
        held = me.exactly(it.claim)
        return [held] if held else None
    if it.kind == "tell" and it.claim and it.event:
        source = Source(how="told", tick=it.tick, event=it.event.id, speaker=it.by)
        return [
            PremiseRecord(
                claim=it.claim, confidence=1.0, salience=0.5, source=source, is_held=False
            )
        ]
    return []
