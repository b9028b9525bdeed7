"""`why`'s sentences on how grounds were weighed, and on the rules that did not conclude a claim."""

from collections.abc import Iterator, Sequence

from ..reasoning.knower import Knower
from ..reasoning.patterns import Binding, bind, match
from ..reasoning.rulebook import Rule, rulebook_of
from ..reasoning.scales import Case, is_firsthand
from ..reasoning.support import heaviest_by_origin
from ..rules.holds import known_near
from ..state.claims import Claim
from ..state.grounds import GroundRecord
from ..values.errors import quoted
from .why_text import Words, in_a_row

_NAMED = 6


def heaviest_first(case: Case) -> list[GroundRecord]:
    return sorted(case.grounds, key=lambda it: -it.weight)


def weighed(words: Words, cases: Sequence[Case]) -> Iterator[str]:
    """Nothing, if the first claim has the only ground."""
    if len(cases[0].grounds) < 2 and not any(it.saved for it in cases[1:]):
        return
    for case in cases:
        if counted := heaviest_by_origin(heaviest_first(case)):
            parts = [f"{_ground(words, it)} ({it.weight:.2g})" for it in counted[:_NAMED]]
            parts += [f"{len(counted) - _NAMED} more"] * (len(counted) > _NAMED)
            yield f"In favour of {words.said(case.claim)}, {words.who} now has {in_a_row(parts)}."
            if echoes := len(case.grounds) - len(counted):
                yield (
                    f"{echoes} more {'is an echo' if echoes == 1 else 'are echoes'} of that, and "
                    f"{'adds' if echoes == 1 else 'add'} nothing."
                )


def _ground(words: Words, ground: GroundRecord) -> str:
    speaker = ground.source.speaker if ground.source.how == "told" else None
    by_way_of = f" by way of {words.name(speaker)}" if speaker else ""
    if ground.is_of_a_rule:
        return f"the rule “{ground.origin}”{by_way_of}"
    origin = words.world.stage.entities.get(ground.origin)
    if origin and origin.type == "thing":
        return f"the evidence of {words.name(origin.id)}{by_way_of}"
    if ground.origin == words.holder:
        return f"the word of {words.name(speaker)}" if speaker else "their own knowledge"
    return f"the word of {words.name(ground.origin)}{by_way_of * (speaker != ground.origin)}"


def why_not(words: Words, claim: Claim) -> Iterator[str]:
    """The rules that could conclude a claim, and what stops each."""
    stage, me = words.world.stage, words.holder
    rulebook, had, lacked = rulebook_of(stage, me), [], []
    for record in stage.definitions.rules if stage.definitions else ():
        then, rule = record.then, rulebook and rulebook.rules.get(record.id)
        start = (rule or Rule(record)).start(me)
        is_denial = then.is_variable and not then.positive
        seed = (
            bind(start, then.subject, claim.negated()) if is_denial else match(then, claim, start)
        )
        if seed is not None and rule:
            had.append((rule, seed))
        elif seed is not None:
            lacked.append(f"“{record.id}”")
    said = words.said(claim)
    for rule, seed in had[:_NAMED]:
        stopped = _stopped(words, rule, seed, claim)
        yield f"The rule “{rule.id}” could conclude {said}, but {stopped}."
        said = "it"
    if len(had) > _NAMED:
        yield f"So could {len(had) - _NAMED} more."
    if lacked:
        rules = " or ".join(lacked[:_NAMED])
        yield f"{words.who} does not have the rule {rules}, which could conclude {said}."


def _stopped(words: Words, rule: Rule, seed: Binding, claim: Claim) -> str:
    stage, me = words.world.stage, words.holder
    if is_firsthand(stage, me, claim):
        return f"{words.who} knows that matter at first hand, and cannot be argued into it"
    knower = Knower(me, words.world.mind(me), stage)
    knower.asking = f"the rule {quoted(rule.id)}"
    if clause := rule.query.stopper(knower, seed):
        return f"is stopped by `{clause}`" if clause.startswith("unless ") else f"needs `{clause}`"
    if any(it.record.claim.conflicts(claim) for it in known_near(stage, knower.mind, claim)):
        return "is outweighed"
    return "will not until a premise arrives or grows stronger"
