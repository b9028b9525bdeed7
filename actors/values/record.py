"""The base of everything that history stores."""

from collections.abc import Callable, Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields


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


# A record's text is marked where it names something, so that it can be found in any record.
StoredId = Annotated[str, "id"]
"""The id of a character, a thing, a space or a fact."""
StoredPredicate = Annotated[str, "predicate"]
StoredClaim = Annotated[str, "claim"]

Rewrites = Mapping[object, Callable[[Any], Any]]


def rewritten(value: Any, rewrites: Rewrites, kind: Any = None) -> Any:
    """A copy of a record, with a function applied to each part that has one for its type."""
    if value is None:
        return None
    if get_origin(kind) in (Union, UnionType):
        kind = get_args(kind)[0]
    if rewrite := rewrites.get(kind):
        return rewrite(value)
    if isinstance(value, Record):
        parts = _fields_of(type(value))
        return type(value)(*(rewritten(getattr(value, name), rewrites, it) for name, it in parts))
    if isinstance(value, Mapping):
        keys, items = get_args(kind)
        return {
            rewritten(k, rewrites, keys): rewritten(it, rewrites, items) for k, it in value.items()
        }
    if isinstance(value, list | tuple):
        return type(value)(rewritten(it, rewrites, get_args(kind)[0]) for it in value)
    return value


_fields_of: Callable[[Any], list[tuple[str, Any]]] = cache(
    lambda kind: [(it.name, it.type) for it in fields(kind)]
)
