"""Removing words from the whole of a world's history."""

from collections.abc import Sequence
from typing import Annotated

from attrs import frozen

from ..values.errors import InvalidError
from ..values.fields import CharacterRef, Content
from .base import Write


@frozen(kw_only=True)
class EraseRequest(Write):
    """Remove words from all history. They read as `[erased]`, and no rewind restores them.

    Give one or more of `character`, `events` and `text`. Ids, bookmarks and digests stay.
    """

    character: Annotated[
        CharacterRef | None, "Erase all that this character said, with its name and profile."
    ] = None
    events: Annotated[Sequence[str], "Erase what the events with these ids say."] = ()
    text: Annotated[
        Content | None, "Erase every piece of text that contains this, in any letter case."
    ] = None
    dry_run: Annotated[bool, "Give the pieces that would go, and erase nothing."] = False

    def __attrs_post_init__(self) -> None:
        if not (self.character or self.events or self.text):
            raise InvalidError("say what to erase: give character, events or text.")


@frozen
class EraseResult:
    """`count` is the number of different pieces of text. Only a dry run lists them as `pieces`.

    `ids` are those that contain `text`, and so keep it in the file.
    """

    count: int
    pieces: list[str]
    ids: list[str]
