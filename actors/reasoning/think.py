"""What a character makes of a write, or of a tick's fading, once it has taken its steps."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from ..state.claims import Claim
from ..state.grounds import GroundsRecord, LastWord
from ..state.holding_records import HoldingEnded, HoldingSet
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import MindChange, RelationshipRecord
from ..state.stage import Stage
from .evidence import clear_all_grounds, follow_trust
from .inference import Inference
from .knower import Knower
from .rulebook import Rulebook, rulebook_of
from .scales import Scales, adds_up
from .support import drawn_by

_NO_RULES = Rulebook(())
_SMALL_MIND = 48
"""Up to so many claims, looking through them is quicker than keeping an index."""


class _News:
    """The changes to a mind, sorted by what follows from them."""

    __slots__ = ("held", "regrounded", "trusts", "unsettled", "words")

    def __init__(self, before: Mind, changes: Iterable[MindChange]) -> None:
        self.held: list[HoldingSet | HoldingEnded] = []
        self.words: list[LastWord] = []
        self.trusts: dict[str, float] = {}
        self.regrounded: list[Claim] = []
        self.unsettled: list[Claim] = []
        """Claims whose topics have to be weighed again."""
        trusted: dict[str, RelationshipRecord] = {}
        for change in changes:
            if isinstance(change, RelationshipRecord):
                was = trusted.get(change.toward) or before.relationships.get(change.toward)
                trusted[change.toward] = change
                if was and was.trust != change.trust:
                    self.trusts[change.toward] = change.trust
            elif isinstance(change, HoldingSet | HoldingEnded):
                self.held.append(change)
                if _unsettles(before, change):
                    self.unsettled.append(change.claim)
            elif isinstance(change, GroundsRecord):
                self.regrounded.append(change.claim)
                if change.is_gone():
                    self.unsettled.append(change.claim)
            elif isinstance(change, LastWord):
                self.words.append(change)

    def is_watched_by(self, rulebook: Rulebook) -> bool:
        claims = [it.claim for it in (*self.held, *self.words)]
        return any(map(rulebook.watching, claims + self.regrounded * rulebook.has_circles))


def _unsettles(before: Mind, change: HoldingSet | HoldingEnded) -> bool:
    """A holding that ends may have kept another out. One that was pinned or withheld was not
    weighed, and is once it is neither."""
    if isinstance(change, HoldingEnded):
        return not change.weighed
    record = change.record
    if change.change == "learned" or record.pinned or record.accessibility != "available":
        return False
    was = before.holding(change.claim)
    return was is not None and (was.record.pinned or not was.available)


def think(
    editor: MindEditor,
    stage: Stage,
    me: str,
    before: Mind,
    stage_before: Stage,
    changes: Sequence[MindChange],
) -> None:
    """`before` and `stage_before` are as they stood before the `changes`."""
    news, mind = _News(before, changes), editor.mind
    is_same_stage = stage is stage_before
    if is_same_stage and not (news.held or news.words or news.trusts or news.regrounded):
        return
    if mind.by_term is None and max(len(mind.holdings.records), len(mind.grounds)) > _SMALL_MIND:
        editor.index_claims()
    if news.unsettled:
        clear_all_grounds(editor, stage, _let_go(mind, news.held))
    rulebook = rulebook_of(stage, me) or _NO_RULES
    has_to_weigh = mind.grounds and (news.unsettled or news.trusts)
    if is_same_stage and not (has_to_weigh or news.is_watched_by(rulebook)):
        return
    scales = Scales(me, mind, stage)
    inference = Inference(scales, Knower(me, before, stage_before), rulebook, editor.tick)
    _follow_the_mind(inference, news)
    if not is_same_stage:
        _follow_the_stage(inference, stage_before)
    inference.run()
    scales.write(editor)
    if stage.definitions is None:  # Nothing would keep them up.
        for text in sorted(mind.grounds):
            editor.make(GroundsRecord(mind.grounds[text].claim))


def _let_go(mind: Mind, changes: Iterable[HoldingSet | HoldingEnded]) -> list[Claim]:
    """The claims that have faded away, or that the author has ended."""
    ended = (it for it in changes if isinstance(it, HoldingEnded) and not it.weighed)
    return [it.claim for it in ended if it.change != "replaced" and not mind.holding(it.claim)]


def _follow_the_mind(inference: Inference, news: _News) -> None:
    scales = inference.scales
    for change in news.held:
        if isinstance(change, HoldingEnded) and change.change != "forgotten":
            inference.fallen.add(change.claim.text)
        inference.touch(change.claim, is_gain=change.change == "learned")
        inference.touch_public(change.claim)
    words = [*news.words, *_words_at_the_gate(inference, news)]
    for word in sorted(words, key=LastWord.key):
        inference.touch(word.claim, said=word)
    for claim in news.regrounded if inference.rulebook.has_circles else ():
        inference.touch(claim)
    _weigh_again(inference, news.unsettled)
    for speaker, trust in news.trusts.items() if scales.adds_up else ():
        for case in follow_trust(scales, speaker, trust):
            inference.weigh(case, has_lost=True)


def _words_at_the_gate(inference: Inference, news: _News) -> list[LastWord]:
    """The last words on claims for which the gate may have opened or closed."""
    mind, before = inference.scales.mind, inference.start.mind
    if not (words := mind.kept.of(LastWord)):
        return []
    texts = (it.claim.text for it in news.held)
    hidden = {it for it in texts if it in before.hidden or it in mind.hidden}
    return [it for it in words.values() if it.claim.text in hidden] if hidden else []


def _weigh_again(inference: Inference, claims: Iterable[Claim]) -> None:
    for claim in claims if inference.scales.mind.grounds else ():
        for case in inference.scales.case(claim).weighed_with:
            if case.saved:
                inference.weigh(case, has_lost=False)


def _follow_the_stage(inference: Inference, before: Stage) -> None:
    """The public facts have changed, or its traits, or a group, or the rules that it has."""
    stage, rules = inference.scales.stage, inference.rulebook.rules
    for claim in (public := public_changes(before, stage)):
        inference.touch(claim)
    _weigh_again(inference, public)
    if stage.entities is before.entities and stage.definitions is before.definitions:
        return
    had = (rulebook_of(before, inference.scales.me) or _NO_RULES).rules
    kept = {
        name
        for name, it in had.items()
        if name in rules and replace(it.record, who=rules[name].record.who) == rules[name].record
    }
    _drop_rules(inference, had.keys() - kept, weighs_anew=adds_up(before) != adds_up(stage))
    for rule in rules.values():
        clauses = (*rule.record.if_, *rule.record.unless)
        if rule.id not in kept or any(it.pattern is None for it in clauses):
            inference.wake(rule, is_new=rule.id not in kept)


def _drop_rules(inference: Inference, gone: Collection[str], *, weighs_anew: bool) -> None:
    """Take away the grounds of rules that are gone. If it `weighs_anew`, weigh the rest as well."""
    scales = inference.scales
    for _, record in sorted(scales.mind.grounds.items()) if gone or weighs_anew else ():
        if weighs_anew or any(drawn_by(it) in gone for it in record.grounds):
            case = scales.case(record.claim)
            case.grounds = [it for it in case.grounds if drawn_by(it) not in gone]
            case.ending = "retracted"
            inference.weigh(case, has_lost=True)


def public_changes(before: Stage, after: Stage) -> list[Claim]:
    if before.public.by_key is after.public.by_key:
        return []
    was, now = ({it.claim for it in stage.public.by_key.values()} for stage in (before, after))
    return sorted(was ^ now, key=lambda it: it.text)
