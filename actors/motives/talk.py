"""Choosing what to say: in `talk`, and in answer to a question."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from ..reasoning.patterns import is_sound
from ..reasoning.scales import is_firsthand
from ..reasoning.support import TINY
from ..state.claims import Claim, Consistent
from ..state.stage import Stage
from .goals import Asked, Motives, Stakes


class Saying(NamedTuple):
    hearer: str
    claim: Claim
    score: float
    is_lie: bool = False
    goal: str | None = None
    """The one that it serves best."""
    is_kept_back: bool = False


def keeps_secret(stage: Stage, speaker: str, hearer: str, claim: Claim) -> bool:
    secret = stage.secret(claim) or stage.secret(claim.core)
    return secret is not None and speaker in secret.circle and hearer not in secret.circle


def _within_reach(me: Motives) -> dict[Claim, float]:
    """Its holdings, each with its salience × confidence."""
    held = me.mind.holdings
    pairs = zip(held.records, me.mind.confidences(), strict=True)
    return {it.claim: it.salience * sure for it, sure in pairs if it.accessibility == "available"}


def _saying(
    me: Motives,
    hearer: str,
    claim: Claim,
    worth: float | None,
    is_guarded: bool,
    asked: Asked | None = None,
) -> Saying:
    """`worth` is None for what is not among its holdings."""
    if worth is None and not is_sound(me.stage, claim):
        return Saying(hearer, claim, 0.0)
    me.weigh_telling(hearer, claim, stakes := Stakes(), asked)
    goal, is_lie = stakes.best_served, False
    if worth is None:
        premise = me.holding(claim) if goal else None
        is_lie = bool(goal) and me.would_lie(claim)
        worth = premise.salience * premise.confidence if premise else 0.0
        worth -= me.cost_of_a_lie * me.whim(f"lie {hearer} {claim.text}") if is_lie else 0
    is_secret = is_guarded and not goal and keeps_secret(me.stage, me.me, hearer, claim)
    return Saying(
        hearer=hearer,
        claim=claim,
        score=0.0 if is_secret else worth + stakes.total,
        is_lie=is_lie,
        goal=goal,
        is_kept_back=is_secret or stakes.is_harmed,
    )


def _is_news(me: Motives, hearer: str, claim: Claim) -> bool:
    return not (
        me.has_told(hearer, claim)
        or me.takes_to_think(hearer, claim)
        or is_firsthand(me.stage, hearer, claim)
    )


def _ceilings(me: Motives, hearers: Sequence[str], held: dict[Claim, float]) -> dict[Claim, float]:
    """For each thing that it might say, a score that no hearer can better."""
    served: dict[Claim, float] = {}
    if every := [it for it in dict.fromkeys(map(me.designs_on, hearers)) if it.aims]:
        aired, own = me.topics_aired(), list(held)
        for claim, most in (it for each in every for it in each.prospects(own, aired)):
            served[claim] = max(most, served.get(claim, 0))
    ceilings, cheapest = dict(held), me.cost_of_a_lie * (1 - me.definitions.whim)
    for claim, most in served.items():
        if (worth := held.get(claim)) is None:
            worth = -cheapest if me.would_lie(claim) else 1
        ceilings[claim] = worth + most
    return ceilings


def best_to_say(me: Motives, hearers: Sequence[str], is_guarded: bool) -> Saying | None:
    """Only what could still win is weighed. On a tie, the hearer that was drawn first."""
    held, luckiest = _within_reach(me), 1 + me.definitions.whim
    best, to_beat = None, 0.0
    ceilings = _ceilings(me, hearers, held)
    for claim, ceiling in sorted(ceilings.items(), key=itemgetter(1), reverse=True):
        if ceiling * luckiest <= to_beat or ceiling <= TINY:
            break
        whim = me.whim(f"talk {claim.text}")
        for hearer in hearers:
            if ceiling * whim <= to_beat:
                break
            is_a_choice = claim in held or claim in me.designs_on(hearer).suggested
            if is_a_choice and _is_news(me, hearer, claim):
                saying = _saying(me, hearer, claim, held.get(claim), is_guarded)
                if saying.score > TINY and saying.score * whim > to_beat:
                    best, to_beat = saying, saying.score * whim
    return best


def may_garble(me: Motives, hearer: str, said: Claim) -> bool:
    """Only its first word to a hearer on a matter is misremembered, so that it comes to rest."""
    me.weigh_telling(hearer, said, stakes := Stakes())
    is_first = me.last_word(False, hearer, said) is None
    return is_first and not stakes.is_harmed and _is_news(me, hearer, said)


def answers_to(
    me: Motives, asker: str, asked: Asked, is_on_it: Callable[[Claim], bool], limit: int
) -> tuple[list[Saying], bool]:
    """What it says, and whether it keeps something back."""
    held, is_guarded = _within_reach(me), me.stage.facts.has_secrets
    claims = filter(is_on_it, dict.fromkeys((*held, *me.designs_on(asker).suggested)))
    sayings = [_saying(me, asker, it, held.get(it), is_guarded, asked) for it in claims]
    together, chosen, is_evasive = Consistent(), [], False
    for it in sorted(sayings, key=lambda it: -it.score):
        if it.score > TINY and not together.rival_of(it.claim):
            chosen.append(it)
        elif it.claim in held and (it.is_kept_back or it.score > TINY):
            is_evasive = True
    chosen.sort(key=lambda it: me.has_told(asker, it.claim) or me.takes_to_think(asker, it.claim))
    return chosen[:limit], is_evasive
