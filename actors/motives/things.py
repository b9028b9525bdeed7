"""Who carries what, and what a character has noticed of the things about it."""

from ..state.deeds import Carrying, Noticed, Placed
from ..state.mind import Mind
from ..state.stage import Stage


def placing(stage: Stage, thing: str) -> Placed:
    return stage.kept.of(Placed).get(thing) or Placed(thing)


def carried_by(stage: Stage, character: str) -> tuple[str, ...]:
    carrying = stage.kept.of(Carrying).get(character)
    return carrying.things if carrying else ()


def has_noticed(stage: Stage, mind: Mind, thing: str) -> bool:
    """Since it was last put down or changed hands."""
    noticed = mind.kept.of(Noticed).get(thing)
    return noticed is not None and noticed.times == placing(stage, thing).times


def is_at_hand(stage: Stage, character: str, thing: str) -> bool:
    """In a story where nobody is anywhere, everything is."""
    space = stage.space_of(character)
    is_near = space == stage.space_of(thing) and (space is not None or not stage.present)
    return is_near or placing(stage, thing).carrier == character


def in_view(stage: Stage, character: str, mind: Mind) -> list[Placed]:
    """The things at hand that it has noticed, in order."""
    return [
        placing(stage, it)
        for it in sorted(mind.kept.of(Noticed))
        if has_noticed(stage, mind, it) and is_at_hand(stage, character, it)
    ]
