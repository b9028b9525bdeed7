"""`evenfall ask`: one read of a saved world."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import attrs

from ...actors.operations.base import ReadOperation
from ...actors.operations.table import READS, WRITES
from ...actors.values.convert import input_fields
from ...actors.values.errors import InvalidError, did_you_mean, quoted
from ...actors.values.fields import fold
from ...runtime.saved_world import moment_of, read_world
from ..loading.settings import read_pairs
from ..terminal.answers import show_answer
from ..terminal.output import print_json
from ..terminal.sheet import Sheet, wrapped

_COMMON = ("at", "limit", "cursor")


def ask(db: Path, operation: str = "", /, *pairs: str, json: bool = False) -> None:
    """Put one question to a saved world, even while it is running.

    As in: evenfall ask lodge.db holds holder=nell "claim=cellar-door code 4471" at=1

    Parameters
    ----------
    db
        The saved world.
    operation
        A read, such as status, holdings, holds, why, events or prompt. Leave it out for a list.
    pairs
        Its parameters, as KEY=VALUE. A list is written [a, b]. Every read takes at=TICK.
    json
        Print the bare result as JSON.
    """
    read = _read_named(operation)
    try:
        request = read.parse(read_pairs(pairs))
    except InvalidError as error:
        raise InvalidError(f"{error}\nUsage: {_usage(read)}") from None
    with read_world(db) as world:
        result = read.answer(moment_of(world), request)
    if json or not attrs.has(type(result)):  # A schema is JSON for people too.
        print_json(result)
        return
    with Sheet() as sheet:
        show_answer(sheet, read.name, request, attrs.asdict(result))


def _usage(read: ReadOperation[..., Any], leaving_out: Container[str] = ()) -> str:
    keys = {key: field.default is attrs.NOTHING for key, _, field in input_fields(read.request)}
    shown = sorted((key for key in keys if key not in leaving_out), key=_COMMON.__contains__)
    return " ".join([read.name, *(f"{key}=…" if keys[key] else f"[{key}=…]" for key in shown)])


def _read_named(word: str) -> ReadOperation[..., Any]:
    for name, read in READS.items():
        if fold(name) == fold(word):
            return read
    if fold(word) in map(fold, WRITES):
        fault = f"{quoted(word)} is a write, and `ask` only reads. Put it in the scenario's script."
    elif word:
        fault = f"there is no read {quoted(word)}.{did_you_mean(word, READS)}"
    else:
        fault = "name a read."
    usages = ("\n      ".join(wrapped(_usage(read, _COMMON), 72)) for read in READS.values())
    listing = "".join(f"\n  {usage}" for usage in usages)
    raise InvalidError(f"{fault}\nThe reads, each of which also takes at=TICK:{listing}")
