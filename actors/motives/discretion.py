"""What a character would keep from one hearer, and the lies that it would tell in its place."""

from collections.abc import Iterable
from typing import NamedTuple

from ..state.claim_text import claim_in
from ..state.claims import Claim
from .goals import Asked, Motives, Pursuit, Stakes
from .talk import answers_to, keeps_secret

_LIES = 10


class Harm(NamedTuple):
    """The secret that saying something would give away, and the goal that it would harm."""

    breaches: str | None = None
    harms: str | None = None

    def __bool__(self) -> bool:
        return bool(self.breaches or self.harms)


def _first(found: Iterable[Harm]) -> Harm:
    every = list(found)
    return Harm(*(next(filter(None, column), None) for column in zip(*every, strict=True)))


class Discretion:
    def __init__(self, me: Motives, hearer: str) -> None:
        self._me, self.hearer = me, hearer
        self._known: dict[Claim, Harm] = {}
        self.is_needed = me.stage.facts.has_secrets or bool(me.designs_on(hearer).aims)
        """If not, it keeps nothing back."""

    def harm_in(self, claim: Claim) -> Harm:
        """In the claim, in what it says that someone thinks, or in all that it was concluded
        from."""
        if not self.is_needed:
            return Harm()
        if claim not in self._known:
            reached, seen = [claim], {claim}
            for it in reached:
                new = [each for each in self._beneath(it) if each not in seen]
                seen.update(new)
                reached += new
            self._known[claim] = _first(map(self._own_harm, reached))
        return self._known[claim]

    def _beneath(self, claim: Claim) -> Iterable[Claim]:
        saved = self._me.mind.grounds.get(claim.text)
        is_out = self._me.has_told(self.hearer, claim)
        premises = (
            (it.claim for ground in saved.grounds for it in ground.premises)
            if saved and not is_out
            else ()
        )
        return dict.fromkeys([*filter(None, [claim.inner]), *premises])

    def _own_harm(self, claim: Claim) -> Harm:
        me, hearer = self._me, self.hearer
        secret = me.stage.secret(claim)
        is_kept = (
            secret
            and keeps_secret(me.stage, me.me, hearer, claim)
            and not me.has_told(hearer, claim)
        )
        me.weigh_telling(hearer, claim, stakes := Stakes())
        harmed = min(
            (name for name, it in stakes.items() if it.weight < 0),
            key=lambda name: stakes[name].weight,
            default=None,
        )
        return Harm(secret.id if secret and is_kept else None, harmed)

    def keeps(self, texts: Iterable[str]) -> bool:
        """Any of some claims, as events and memories name them."""
        return self.is_needed and any(self.harm_in(claim_in(self._me.stage, it)) for it in texts)

    def denies_a_secret(self, texts: Iterable[str]) -> bool:
        """A denial is safe to say, but to show that one was made is to name the secret."""
        stage = self._me.stage
        opposites = (claim_in(stage, it).core.negated() for it in texts)
        return stage.facts.has_secrets and any(
            stage.secret(it) and self.harm_in(it).breaches for it in opposites
        )

    def keeps_goal(self, pursuit: Pursuit) -> bool:
        """One that names or rests on something kept, or is itself to keep something from them."""
        own = [it for it in self._me.aims_of(pursuit, self.hearer) if not it.depth]
        aimed_at = [it.claim for it in (pursuit.aim, *own) if it and it.claim]
        claims = [
            *(it.claim for it in pursuit.proof.premises if it),
            *aimed_at,
            *(it.core.negated() for it in aimed_at if not it.core.positive),
        ]
        return any(map(self.harm_in, claims)) or any(not it.is_want for it in own)

    def lies(self) -> list[Claim]:
        """Those that it would tell under questioning, best first."""
        me = self._me
        if not me.designs_on(self.hearer).aims:
            return []
        sayings, _ = answers_to(
            me, self.hearer, Asked(None), lambda it: me.holding(it) is None, _LIES
        )
        return [it.claim for it in sayings]
