"""What a character makes of a write, or of a tick's fading, once it has taken its steps."""

from collections.abc import Sequence

from ..state.claims import Claim
from ..state.grounds import GroundsRecord, LastWord
from ..state.holding_records import HoldingEnded, HoldingSet
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import MindChange, RelationshipRecord
from ..state.stage import Stage
from .evidence import clear_grounds, follow_trust
from .inference import Inference
from .knower import Knower
from .rulebook import Rulebook, rulebook_of
from .scales import Scales

_NO_RULES = Rulebook(())
_SMALL_MIND = 48
"""Up to so many holdings, looking through them is quicker than keeping an index."""


def think(
    editor: MindEditor,
    stage: Stage,
    me: str,
    before: Mind,
    stage_before: Stage,
    changes: Sequence[MindChange],
) -> None:
    """`before` and `stage_before` are as they stood before the `changes`."""
    rulebook = rulebook_of(stage, me) or _NO_RULES
    if editor.mind.by_term is None and len(editor.mind.holdings.records) > _SMALL_MIND:
        editor.index_claims()
    held, words, trusts = [], [], {}
    for change in changes:
        if isinstance(change, HoldingSet | HoldingEnded):
            held.append(change)
            if (
                isinstance(change, HoldingEnded)
                and not change.weighed
                and change.change != "replaced"
            ):
                _let_go(editor, stage, change.claim)
        elif isinstance(change, LastWord):
            words.append(change)
        elif isinstance(change, RelationshipRecord):
            was = before.relationships.get(change.toward)
            if was and was.trust != change.trust:
                trusts[change.toward] = change.trust
    freed = [it.claim for it in held if isinstance(it, HoldingSet) and _is_freed(before, it)]
    regrounded = (
        [it.claim for it in changes if isinstance(it, GroundsRecord)]
        if rulebook.has_circles
        else []
    )
    is_watched = any(rulebook.watching(it.claim) for it in (*held, *words)) or regrounded
    if not (is_watched or trusts or freed or stage is not stage_before):
        return

    scales = Scales(me, editor.mind, stage)
    inference = Inference(scales, Knower(me, before, stage_before), rulebook, editor.tick)
    for change in held:
        if isinstance(change, HoldingEnded) and change.change != "forgotten":
            inference.fallen.add(change.claim.text)
        inference.touch(
            change.claim, is_gain=isinstance(change, HoldingSet) and change.change == "learned"
        )
        inference.touch_public(change.claim)
        for word in (
            scales.mind.kept.of(LastWord).values()
            if change.claim.text in before.hidden or change.claim.text in scales.mind.hidden
            else ()
        ):
            if word.claim == change.claim:
                words.append(word)
    for word in sorted(words, key=lambda it: it.key()):
        inference.touch(word.claim, said=word)
    for claim in regrounded:
        inference.touch(claim)
    for case in [scales.case(it) for it in freed]:
        inference.weigh(case, has_lost=True)
    for speaker, trust in trusts.items():
        for case in follow_trust(scales, speaker, trust):
            inference.weigh(case, has_lost=True)
    if stage is not stage_before:
        _follow_the_stage(inference, stage_before)
    inference.run()
    scales.write(editor)


def _let_go(editor: MindEditor, stage: Stage, claim: Claim) -> None:
    if editor.mind.grounds and not editor.mind.holding(claim):
        clear_grounds(editor, stage, claim)


def _is_freed(before: Mind, change: HoldingSet) -> bool:
    """What is pinned or withheld is not weighed, so it is once it is neither."""
    if (
        change.change == "learned"
        or change.record.pinned
        or change.record.accessibility != "available"
    ):
        return False
    was = before.holding(change.claim)
    return was is not None and (was.record.pinned or not was.available)


def _follow_the_stage(inference: Inference, before: Stage) -> None:
    """The public facts have changed, or its traits, or a group, or the rules that it has."""
    scales, rules = inference.scales, inference.rulebook.rules
    stage, me = scales.stage, scales.me
    for claim in public_changes(before, stage):
        inference.touch(claim)
    if stage.entities is before.entities and stage.definitions is before.definitions:
        return
    had = (rulebook_of(before, me) or _NO_RULES).rules
    gone = {
        name for name, it in had.items() if name not in rules or rules[name].record != it.record
    }
    is_reweighed = Scales(me, scales.mind, before).adds_up != scales.adds_up
    for record in (
        sorted(scales.mind.grounds.values(), key=lambda it: it.claim.text)
        if gone or is_reweighed
        else ()
    ):
        if is_reweighed or any(it.source.rule in gone for it in record.grounds):
            case = scales.case(record.claim)
            case.grounds, case.ending = (
                [it for it in case.grounds if it.source.rule not in gone],
                "retracted",
            )
            inference.weigh(case, has_lost=False)
    for rule in rules.values():
        clauses = (*rule.record.if_, *rule.record.unless)
        is_new = rule.id not in had or rule.id in gone
        if is_new or any(it.pattern is None for it in clauses):
            inference.wake(rule, is_new=is_new)


def public_changes(before: Stage, after: Stage) -> list[Claim]:
    if before.public.by_key is after.public.by_key:
        return []
    was, now = ({it.claim for it in stage.public.by_key.values()} for stage in (before, after))
    return sorted(was ^ now, key=lambda it: it.text)
