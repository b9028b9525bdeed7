"""Things that are carried, examined and noticed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import frozen
from msgspec import Struct

from ...motives.things import has_noticed, is_at_hand, placing
from ...reasoning.evidence import Offer, take_offer, take_the_authors_word
from ...reasoning.pattern_text import Reader
from ...reasoning.patterns import ME, Binding, filled
from ...rules.learn import NewHolding
from ...state.claim_text import wording_of
from ...state.claims import Claim, Consistent
from ...state.deeds import Clue, Noticed
from ...state.draft import Draft
from ...state.holding_records import Source
from ...state.mind_editor import MindEditor
from ...state.stage import Stage
from ...state.stage_records import THINGS
from ...values import random_draws
from ...values.errors import NotFoundError, RefusedError
from ...values.fields import CharacterRef, ThingRef
from ..base import Done, Later, Write
from ..move import hand_over


@frozen
class CarryRequest(Write):
    """Give a thing to a character, who notices it and carries it until `move` puts it down."""

    character: CharacterRef
    thing: ThingRef


def carry(draft: Draft, request: CarryRequest) -> Later[Done]:
    stage = draft.stage
    name, thing = stage.active(request.character).id, stage.find(request.thing, THINGS, "thing").id
    if placing(stage, thing).carrier != name:
        hand_over(draft, thing, name)
        _notice(draft, name, thing)
    return Done


@frozen
class ExamineRequest(Write):
    """A character notices a thing that is in its space, or that it carries."""

    character: CharacterRef
    thing: ThingRef


def examine(draft: Draft, request: ExamineRequest) -> Later[Done]:
    stage = draft.stage
    name, thing = stage.active(request.character).id, stage.find(request.thing, THINGS, "thing").id
    if not is_at_hand(stage, name, thing):
        raise RefusedError(f"{thing} is not where {name} is.")
    _notice(draft, name, thing)
    return Done


def notice_things(draft: Draft) -> None:
    """Everyone has a chance at each thing in their space that they have yet to notice."""
    stage, tick = draft.stage, draft.clock.tick
    for thing, clue in sorted(stage.kept.of(Clue).items()):
        for name in stage.occupants(stage.space_of(thing)) if clue.notice else ():
            if (
                not has_noticed(stage, draft.mind(name), thing)
                and random_draws.uniform(stage.settings.seed, tick, name, f"notice {thing}")
                < clue.notice
            ):
                _notice(draft, name, thing)


def notice_what_they_carry(draft: Draft, things: Sequence[str]) -> None:
    for thing in things:
        if carrier := placing(draft.stage, thing).carrier:
            _notice(draft, carrier, thing)


class _Noticing(Struct, frozen=True, gc=False):
    noticed: Noticed
    shown: Sequence[NewHolding]
    said: Sequence[Offer]


def _notice(draft: Draft, name: str, thing: str) -> None:
    stage, tick = draft.stage, draft.clock.tick
    clue, placed = stage.kept.of(Clue).get(thing) or Clue(thing), placing(stage, thing)
    values = {ME: name, "$place": stage.space_of(thing), "$carrier": placed.carrier}
    binding, together = {key: it for key, it in values.items() if it}, Consistent()
    seen, read = (Source(how, tick, placed.deed, thing=thing) for how in ("witnessed", "evidence"))
    shown = [
        NewHolding(it, seen, "knows", wording=wording_of(stage, it))
        for it in _claims(draft, clue.shows, binding)
        if not together.rival_of(it)
    ]
    said = [
        Offer(
            to=name,
            claim=it,
            confidence=clue.credence,
            salience=0.5,
            cause=read,
            origin=thing,
            wording=wording_of(stage, it),
        )
        for it in _claims(draft, clue.says, binding)
    ]
    draft.post(name, _take_in, _Noticing(Noticed(thing, placed.times, placed.deed), shown, said))


def _claims(draft: Draft, patterns: Sequence[str], binding: Binding) -> Iterator[Claim]:
    """One is left out if a variable has no value, or if it names what is yet to be declared."""
    for text in patterns:
        with suppress(NotFoundError):
            if claim := filled(Reader(draft.stage).pattern(text), binding):
                yield draft.stated(claim.text)


def _take_in(editor: MindEditor, stage: Stage, it: _Noticing) -> None:
    if editor.mind.kept.of(Noticed).get(it.noticed.thing) != it.noticed:
        editor.make(it.noticed)
    take_the_authors_word(editor, stage, it.shown)
    for offer in it.said:
        take_offer(editor, stage, offer, None)
