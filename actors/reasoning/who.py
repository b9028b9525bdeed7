"""Who has a rule, a goal or an action."""

from collections.abc import Collection, Sequence
from itertools import count, takewhile
from typing import Any, Literal, TypeVar

from ..state.definitions import Guarded
from ..state.stage import Stage
from ..state.stage_records import CHARACTERS
from ..values.errors import no_such
from ..values.fields import nfc

G = TypeVar("G", bound=Guarded)


def members_in(stage: Stage, ids: tuple[str, ...]) -> Collection[str]:
    """Some ids in order, with the members of each group or `count` in its place."""

    def find() -> Collection[str]:
        found: dict[str, None] = {}
        waiting, groups = list(ids[::-1]), set()
        while waiting:
            entity = stage.entities.get(name := waiting.pop())
            if entity and entity.type != "group":
                found[name] = None
            elif not entity:  # The id of a `count`.
                numbered = (f"{name}-{number}" for number in count(1))
                found.update(dict.fromkeys(takewhile(stage.entities.__contains__, numbered)))
            elif name not in groups:
                groups.add(name)
                waiting += entity.members[::-1]
        return found

    # By identity, since a list of ids may be as long as the cast.
    return stage.of_the_cast(("members", id(ids)), lambda: (ids, find()))[1]


def had_by(stage: Stage, name: str, defined: Sequence[G]) -> tuple[int, ...]:
    """The places in a list of those that a character has. One who is retired has none."""
    character = stage.entities.get(name)
    if character is None or character.retired or character.type not in CHARACTERS:
        return ()
    by_default = character.type in ("persona", "secondary")
    return tuple(
        at
        for at, it in enumerate(defined)
        if (by_default if it.who is None else name in members_in(stage, it.who))
    )


def defined(stage: Stage, what: Literal["action", "arc"], name: str) -> Any:
    known = {it.id: it for it in getattr(stage.definitions, f"{what}s", ())}
    if (word := nfc(name).strip()) not in known:
        raise no_such(what, name, known, f"Declare it under `{what}s`.")
    return known[word]
