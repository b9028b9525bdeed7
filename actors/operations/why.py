"""Why a character holds a claim, or does not."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal

from attrs import frozen

from ..rules import history
from ..rules.hindsight import HoldingHistory
from ..rules.history import HoldingChangeAt
from ..rules.holds import canon_on
from ..state.claim_text import sentence
from ..state.claims import Claim, claim_of
from ..state.holding_records import (
    ForgetStatus,
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    LiveHolding,
    Source,
    TellingDismissed,
)
from ..state.world_state import WorldState
from ..values.fields import Accessibility, ClaimRef, HolderRef, How
from ..values.prose import on_one_line
from .base import Read
from .holdings_read import Verdict, holders_of, verdict_on

HoldingChange = Literal[
    "learned", "faded", "adjusted", "reinforced", "dismissed", "replaced", ForgetStatus
]


@frozen
class WhyRequest(Read):
    """The history of a character's hold on a claim, even one never held, and who told whom."""

    holder: HolderRef
    claim: ClaimRef


@frozen
class HistoryEntry:
    """`confidence` and `accessibility` are None where the change leaves no holding."""

    tick: int
    change: HoldingChange
    confidence: float | None
    accessibility: Accessibility | None


@frozen
class ChainLink:
    """How `holder` came by `claim`. `lie` and `mutated_from` are about what `speaker` said."""

    holder: str
    how: How
    tick: int
    speaker: str | None
    lie: bool
    mutated_from: str | None
    claim: str
    event: str | None


@frozen
class WhyResult:
    """`chain` runs from the holder back to the origin. `text` says it all in plain sentences."""

    verdict: Verdict
    history: list[HistoryEntry]
    chain: list[ChainLink]
    text: str


def change_name(
    change: HoldingSet | HoldingsFaded | HoldingEnded | TellingDismissed,
) -> HoldingChange:
    if isinstance(change, HoldingsFaded | TellingDismissed):
        return "faded" if isinstance(change, HoldingsFaded) else "dismissed"
    return "adjusted" if change.change == "kept" else change.change


def _entry(turn: HoldingChangeAt) -> HistoryEntry:
    left = turn.after
    return HistoryEntry(
        tick=turn.tick,
        change=change_name(turn.change),
        confidence=left.confidence if left else None,
        accessibility=left.record.accessibility if left else None,
    )


def chain_from(world: WorldState, holder: str, claim: Claim, source: Source) -> Iterator[ChainLink]:
    passed: set[str] = set()
    while True:
        event = world.log.event(source.event) if source.how == "told" and source.event else None
        # An author may write any event into `acquired`, so one counts only if it fits.
        fits = event and event.id not in passed and holder in event.participants
        told = event.told if event and fits else None
        mutated_from = told.held_as.text if told and told.mutated and told.held_as else None
        lie = told is not None and told.basis is None
        yield ChainLink(
            holder=holder,
            how=source.how,
            tick=source.tick,
            speaker=source.speaker,
            lie=lie,
            mutated_from=mutated_from,
            claim=claim.text,
            event=source.event,
        )
        if not (event and event.source and told and told.basis):
            return
        passed.add(event.id)
        holder, claim, source = event.source, told.held_as or told.claim, told.basis


def why(world: WorldState, request: WhyRequest) -> WhyResult:
    holder, claim = world.stage.character(request.holder).id, world.claim(request.claim)
    later = HoldingHistory(world, holder)
    verdict, decider = verdict_on(world, holder, claim, later)
    traced = decider.record.claim if decider and verdict in ("holds", "withheld") else claim
    turns = [it for it in history.holding_changes(world, holder, traced) if not is_restatement(it)]
    last = next((turn.after for turn in reversed(turns) if turn.after), None)
    chain = list(chain_from(world, holder, traced, last.record.source)) if last else []
    entries = list(map(_entry, turns))
    words = Words(world, holder)
    sentences = [
        *words.standing(claim, verdict, decider, bool(last), later),
        *words.story(turns),
        *words.origin(chain),
        *words.truth(claim),
    ]
    return WhyResult(verdict=verdict, history=entries, chain=chain, text=" ".join(sentences))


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


class Words:
    """The sentences of an answer."""

    def __init__(self, world: WorldState, holder: str) -> None:
        self.world, self.holder, self.name = world, holder, world.stage.name_of
        self.who, self.unit = self.name(holder), world.stage.settings.timescale

    def said(self, claim: Claim) -> str:
        return f"“{on_one_line(sentence(self.world.stage, claim))}”"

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
                how = self._how(record.source)
                yield f"That dates from {self.unit} {record.source.tick}, when {how}."
        if decider.revision is None:
            yield "That is a public fact, which everyone knows."
        if record.claim.implies(claim):
            yield f"That implies {self.said(claim)}."

    def _others(self, claim: Claim) -> Iterator[str]:
        others = [self.name(other) for other in holders_of(self.world, claim)]
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        yield f"It is held by {', '.join(others[:5])}{more}." if others else "Nobody holds it."

    def _how(self, source: Source, who: str | None = None) -> str:
        who = who or self.who
        if source.speaker and source.how == "told":
            return f"{self.name(source.speaker)} told {who}"
        event = self.world.log.event(source.event) if source.event else None
        world = f", in “{on_one_line(event.content.text)}”" if event and event.content else ""
        return f"{who} {_WAYS[source.how]}{world}"

    def story(self, turns: Sequence[HoldingChangeAt]) -> Iterator[str]:
        # A stretch of fading and echoes is one sentence, however long.
        for quiet, group in groupby(turns, key=is_quiet):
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
        echoes = sum(isinstance(turn.change, HoldingSet) for turn in run)
        heard = f"{self.who} heard it again" + (f" {echoes} times" if echoes > 1 else "")
        verb = "faded" if after.confidence < before.confidence else "rose"
        moved = f"it {verb} from {before.confidence:.2g} to {after.confidence:.2g}"
        parts = [heard] * bool(echoes) + [moved] * (after.confidence != before.confidence)
        return f"{when}, {', and '.join(parts) or 'it wavered'}."

    def turn(self, turn: HoldingChangeAt) -> str:
        change, before, after = turn.change, turn.before, turn.after
        if isinstance(change, TellingDismissed):
            reason = f"held {self.said(change.against)} more firmly" if change.against else ""
            return (
                f"{self._how(change.cause)}, at confidence {change.offer:.2g}, but {self.who} "
                + (reason or "gave it no credit")
            )
        if isinstance(change, HoldingEnded):
            if change.by:
                return f"{self.who} came to hold {self.said(change.by)} in its place"
            ending = _ENDINGS[change.change].format(who=self.who)
            if change.faded:
                return f"it faded away, and {ending}"
            return ending + (f" ({on_one_line(change.reason.text)})" if change.reason else "")
        assert after and isinstance(change, HoldingSet)
        record = after.record
        if change.change == "learned" and record.fact and record.fact.visibility == "public":
            return f"it was a public fact, and {self.who} went on holding it"
        if change.change in ("learned", "reinforced"):
            again = " again" if change.change == "reinforced" else ""
            state = "" if after.available else f", and it was {record.accessibility}"
            how = self._how(change.cause or record.source)
            return f"{how}{again}, at confidence {after.confidence:.2g}{state}"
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

    def origin(self, chain: Sequence[ChainLink]) -> Iterator[str]:
        for index, link in enumerate(chain):
            who, speaker = self.name(link.holder), self.name(link.speaker or "")
            if index:
                how = self._how(
                    Source(how=link.how, tick=link.tick, event=link.event, speaker=link.speaker),
                    who,
                )
                yield f"Before that, on {self.unit} {link.tick}, {how}."
            if link.lie:
                yield f"What {speaker} told {who} was a lie."
            if link.mutated_from:
                held = self.said(claim_of(link.mutated_from))
                yield f"In telling {who}, {speaker} misremembered {held}."

    def truth(self, claim: Claim) -> Iterator[str]:
        bearing, fact = canon_on(self.world.stage, claim)
        if fact:
            lead = "Canon agrees:" if bearing == "agrees" else "In truth,"
            yield f"{lead} {self.said(fact.claim)}."


def is_restatement(turn: HoldingChangeAt) -> bool:
    return isinstance(turn.change, HoldingSet) and turn.change.change == "kept"


def is_quiet(turn: HoldingChangeAt) -> bool:
    change = turn.change
    if isinstance(change, HoldingSet) and change.change == "reinforced":
        return change.cause is not None and change.cause.how == "told"
    return isinstance(change, HoldingsFaded)
