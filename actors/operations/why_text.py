"""`why`'s answer in plain sentences."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from ..rules.chains import ChainLink, Premise
from ..rules.history import HoldingChangeAt
from ..rules.holding_history import HoldingHistory
from ..rules.holds import canon_on
from ..state.claim_text import sentence
from ..state.claims import Claim, claim_of
from ..state.holding_records import (
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    LiveHolding,
    Source,
    TellingDismissed,
)
from ..state.world_state import WorldState
from ..values.prose import Prose, on_one_line, quoted_once
from .holdings_read import Verdict, holders_of

_ENDINGS = {
    "forgotten": "{who} forgot it",
    "retracted": "{who} took it back",
    "revoked": "it was taken from {who}",
    "abandoned": "{who} gave it up",
}


_WAYS = {
    "witnessed": "witnessed it",
    "told": "was told it",
    "revealed": "had it revealed",
    "authored": "was given it by the story",
    "inferred": "worked it out",
    "evidence": "found evidence of it",
}


_TRACED = 12
"""How many premises a text follows. The chain has them all."""


class Words:
    """The sentences of an answer."""

    def __init__(self, world: WorldState, holder: str, wording: Prose | None = None) -> None:
        self.wording = wording
        self._traced: list[ChainLink] = []
        self.world, self.holder, self.name = world, holder, world.stage.name_of
        self.who, self.unit = self.name(holder), world.stage.settings.timescale

    def said(self, claim: Claim, wording: Prose | None = None) -> str:
        return quoted_once(sentence(self.world.stage, claim, wording or self.wording))

    def standing(
        self,
        claim: Claim,
        verdict: Verdict,
        decider: LiveHolding | None,
        once: bool,
        later: HoldingHistory,
    ) -> Iterator[str]:
        if decider is None:
            yield f"{self.who} {'no longer holds' if once else 'does not hold'} {self.said(claim)}."
            if verdict == "future":
                tick = later.comes_to_hold(claim)
                yield f"{self.who} comes to hold it later, on {self.unit} {tick}."
            elif not once:
                yield f"{self.who} has never held it."
                yield from self._others(claim)
            return
        record = decider.record
        held = (
            f"{record.attitude} {self.said(record.claim)}, at confidence {decider.confidence:.2g}"
        )
        if verdict == "withheld":
            yield f"{self.who} {held}, but it is {record.accessibility}, and out of reach."
        elif verdict == "holds":
            yield f"{self.who} {held}."
        else:
            yield f"{self.who} does not hold {self.said(claim)}, and instead {held}."
            if decider.revision is not None:
                yield self.dating(decider)
        if decider.revision is None:
            yield "That is a public fact, which everyone knows."
        if record.claim.implies(claim):
            yield f"That implies {self.said(claim)}."

    def dating(self, holding: LiveHolding) -> str:
        source = holding.record.source
        return f"That dates from {self.unit} {source.tick}, when {self._how(source)}."

    def _others(self, claim: Claim) -> Iterator[str]:
        others = [self.name(other) for other in holders_of(self.world, claim)]
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        yield f"It is held by {', '.join(others[:5])}{more}." if others else "Nobody holds it."

    def _how(self, source: Source, who: str | None = None, again: str = "") -> str:
        who = who or self.who
        if source.speaker and source.how == "told":
            return f"{self.name(source.speaker)} told {who}{again}"
        if source.rule:
            return f"{who} {_WAYS[source.how]} by the rule “{source.rule}”{again}"
        if source.thing:
            return f"{who} {_WAYS[source.how]}{again} {self.noticing(source.thing, source.event)}"
        event = self.world.log.event(source.event) if source.event else None
        world = f", in {quoted_once(event.content.text)}" if event and event.content else ""
        return f"{who} {_WAYS[source.how]}{world}{again}"

    def noticing(self, thing: str, deed: str | None) -> str:
        words = f"on noticing {self.name(thing)}"
        if not (event := self.world.log.event(deed) if deed else None):
            return words
        text = f": {quoted_once(event.content.text.rstrip().rstrip('.'))}" if event.content else ""
        mover, when = self.name(event.source or ""), f"{self.unit} {event.tick}"
        return f"{words} (last moved by {mover}’s “{event.type}” on {when}{text})"

    def _was_a_lie(self, source: Source) -> bool:
        event = self.world.log.event(source.event or "")
        return bool(event and event.told and event.told.is_lie)

    def story(self, turns: Sequence[HoldingChangeAt]) -> Iterator[str]:
        # A stretch of fading and echoes is one sentence, however long.
        for quiet, group in groupby(turns, key=lambda it: is_quiet(it) or _is_reweighing(it)):
            run = list(group)
            if quiet and (before := run[0].before) and (after := run[-1].after):
                yield self._stretch(run, before, after)
                continue
            told = [(self.turn(turn), turn.tick) for turn in run]
            for text, alike in groupby(told, key=itemgetter(0)):
                first, *others = (tick for _, tick in alike)
                yield f"On {self.unit} {first}, {text}."
                if others:
                    yield f"That happened {len(others) + 1} times, up to {self.unit} {others[-1]}."

    def _stretch(
        self, run: Sequence[HoldingChangeAt], before: LiveHolding, after: LiveHolding
    ) -> str:
        first, last = run[0].tick, run[-1].tick
        when = f"On {self.unit} {first}" if first == last else f"From {self.unit} {first} to {last}"
        weighings = sum(map(_is_reweighing, run))
        echoes = sum(isinstance(turn.change, HoldingSet) for turn in run) - weighings
        weighed = f"{self.who} weighed it again" + (f" {weighings} times" if weighings > 1 else "")
        heard = f"{self.who} heard it again" + (f" {echoes} times" if echoes > 1 else "")
        verb = "rose" if after.confidence > before.confidence else "fell" if weighings else "faded"
        moved = f"it {verb} from {before.confidence:.2g} to {after.confidence:.2g}"
        parts = [heard] * bool(echoes) + [weighed] * bool(weighings)
        parts += [moved] * (after.confidence != before.confidence)
        return f"{when}, {', and '.join(parts) or 'it wavered'}."

    def turn(self, turn: HoldingChangeAt) -> str:
        change, before, after = turn.change, turn.before, turn.after
        if isinstance(change, TellingDismissed):
            reason = f"held {self.said(change.against)} more firmly" if change.against else ""
            lie = ", which was a lie" if self._was_a_lie(change.cause) else ""
            return (
                f"{self._how(change.cause)}{lie}, at confidence {change.offer:.2g}, but {self.who} "
                + (reason or "gave it no credit")
            )
        if isinstance(change, HoldingEnded):
            if change.by:
                return f"{self.who} came to hold {self.said(change.by)} in its place"
            ending = _ENDINGS[change.change].format(who=self.who)
            if change.weighed and before and (rule := before.record.source.rule):
                return f"the rule “{rule}” no longer bore it out, and {ending}"
            if change.weighed:
                return f"it had no weight left, and {ending}"
            if change.faded:
                return f"it faded away, and {ending}"
            return ending + (f" ({on_one_line(change.reason.text)})" if change.reason else "")
        assert after and isinstance(change, HoldingSet)
        record = after.record
        if change.change == "learned" and record.fact and record.fact.visibility == "public":
            return f"it was a public fact, and {self.who} went on holding it"
        if change.weighed and (before or not record.source.rule):
            moved = f"went from {before.confidence:.2g} to" if before else "won, at confidence"
            return f"{self.who} weighed it again, and it {moved} {after.confidence:.2g}"
        if change.change in ("learned", "reinforced"):
            again = " again" if change.change == "reinforced" else ""
            state = "" if after.available else f", and it was {record.accessibility}"
            how = self._how(change.cause or record.source, again=again)
            return f"{how}, at confidence {after.confidence:.2g}{state}"
        assert before
        parts = [
            f"it became {record.accessibility}"
            * (record.accessibility != before.record.accessibility),
            f"its confidence went to {after.confidence:.2g}"
            * (after.confidence != before.confidence),
            f"its salience went to {record.salience:.2g}"
            * (record.salience != before.record.salience),
            f"its attitude became “{record.attitude}”"
            * (record.attitude != before.record.attitude),
            f"it was {'pinned' if record.pinned else 'unpinned'}"
            * (record.pinned != before.record.pinned),
        ]
        return ", and ".join(filter(None, parts))

    def origin(self, chain: Sequence[ChainLink], is_told: bool = False) -> Iterator[str]:
        """With `is_told`, the story has said already whether the first link was a lie."""
        for index, link in enumerate(chain):
            who, speaker = self.name(link.holder), self.name(link.speaker or "")
            if index:
                yield f"Before that, on {self.unit} {link.tick}, {self._way(link)}."
            if link.lie and (index or not is_told):
                yield f"What {speaker} told {who} was a lie."
            if link.mutated_from:
                held = self.said(claim_of(link.mutated_from))
                yield f"In telling {who}, {speaker} misremembered {held}."
            if link.premises:
                yield (
                    f"For {who}, {self._quoted(link.claim)} followed from "
                    f"{self.listed(link.premises)}."
                )
                yield from self.beneath(link.premises)

    def _way(self, link: ChainLink) -> str:
        source = Source(
            how=link.how,
            tick=link.tick,
            event=link.event,
            speaker=link.speaker,
            rule=link.rule,
            thing=link.thing,
        )
        return self._how(source, self.name(link.holder))

    def listed(self, premises: Sequence[Premise]) -> str:
        return in_a_row([self._quoted(it.claim) for it in premises])

    def _quoted(self, claim: str) -> str:
        """Another claim than the one asked about, whose wording is not for it."""
        return quoted_once(sentence(self.world.stage, claim_of(claim)))

    def beneath(self, premises: Sequence[Premise]) -> Iterator[str]:
        """How each was come by, unless that has been said."""
        for premise in premises:
            first = premise.chain[0] if premise.chain else None
            if first and len(self._traced) < _TRACED and first not in self._traced:
                self._traced.append(first)
                yield self.came_by(first)
                yield from (
                    self.beneath(first.premises) if first.rule else self.origin(premise.chain, True)
                )

    def came_by(self, link: ChainLink, with_mover: bool = True) -> str:
        said, who = self._quoted(link.claim), self.name(link.holder)
        if link.rule:
            basis = f" from {self.listed(link.premises)}" if link.premises else ""
            how = f"{who} worked out {said}{basis}, by the rule “{link.rule}”"
        elif link.speaker == link.holder:  # A `told` clause.
            how = f"{who} said {said}"
        elif link.how == "told" and link.speaker:
            how = f"{self.name(link.speaker)} told {who} {said}{', which was a lie' * link.lie}"
            if link.mutated_from:
                how += f", misremembering {self._quoted(link.mutated_from)}"
        else:
            how = f"{who} {_WAYS[link.how].replace(' it', f' {said}')}"
            if link.thing:
                how += f" {self.noticing(link.thing, link.event if with_mover else None)}"
        return f"On {self.unit} {link.tick}, {how}."

    def truth(self, claim: Claim, held: LiveHolding | None) -> Iterator[str]:
        """Canon on the question, and whether that makes the holder right or wrong."""
        stage = self.world.stage
        bearing, fact = canon_on(stage, held.record.claim) if held else ("no-canon", None)
        if fact := fact or canon_on(stage, claim)[1]:
            truth = self.said(fact.claim, fact.wording)
            if bearing == "agrees":
                yield f"Canon agrees: {truth}."
            else:
                wrong = f", so {self.who} is wrong" if bearing == "contradicts" else ""
                yield f"In truth, {truth}{wrong}."


def in_a_row(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def _is_reweighing(turn: HoldingChangeAt) -> bool:
    return isinstance(turn.change, HoldingSet) and turn.change.weighed and turn.before is not None


def is_quiet(turn: HoldingChangeAt) -> bool:
    change = turn.change
    if isinstance(change, HoldingSet) and change.change == "reinforced":
        return change.cause is not None and change.cause.how == "told"
    return isinstance(change, HoldingsFaded)
