"""The base of everything that history stores."""

from typing import Any, get_args

from msgspec import Struct


class Record(Struct, frozen=True, array_like=True, gc=False):
    """Stored as a MessagePack array of its fields, after its tag if it has one.

    Tags, the order of fields and their defaults are the file format: a new field goes last, with
    a default, and anything else needs a migration. Defaults are written out, since msgspec omits
    them by identity, which would make the digest depend on where a number came from.
    """


class Tagged(Record, frozen=True, tag_field="tag"):
    """A record that shares a list with other kinds. Each subclass states its tag."""


def kinds_in(union: Any) -> list[type[Record]]:
    """The classes that are stored for a union's members: each itself, or else its subclasses."""
    found = []
    for member in get_args(union) or [union]:
        found += [kind for it in member.__subclasses__() for kind in kinds_in(it)] or [member]
    return found
