"""Choosing what to say: in `talk`, and in answer to a question."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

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


def best_to_say(me: Motives, hearers: Sequence[str], is_guarded: bool) -> Saying | None:
    """On a tie, the hearer that was drawn first."""
    held, most = _within_reach(me), 1 + me.definitions.whim
    weighed: list[tuple[float, Claim, Saying | None]] = [
        (worth, claim, None) for claim, worth in held.items()
    ]
    for hearer in hearers:
        if (designs := me.designs_on(hearer)).aims:
            for claim in dict.fromkeys((*filter(designs.near, held), *designs.suggested)):
                saying = _saying(me, hearer, claim, held.get(claim), is_guarded)
                weighed.append((saying.score, claim, saying))

    def plainly(claim: Claim) -> Iterator[Saying]:
        for hearer in hearers:
            if not (
                me.designs_on(hearer).near(claim)
                or (is_guarded and keeps_secret(me.stage, me.me, hearer, claim))
            ):
                yield Saying(hearer, claim, held[claim])

    best, to_beat = None, 0.0
    for score, claim, to_one in sorted(weighed, key=itemgetter(0), reverse=True):
        if score * most <= to_beat or score <= TINY:
            break
        if (drawn := score * me.whim(f"talk {claim.text}")) > to_beat:
            sayings = [to_one] if to_one else plainly(claim)
            if found := next((it for it in sayings if _is_news(me, it.hearer, claim)), None):
                best, to_beat = found, drawn
    return best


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
