"""Writes given as data: the beats of a script, a trigger's `then`, and the items of a batch.

The table registers how they are read, since only it knows every operation.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from attrs import field, frozen

from ..rules.conditions import Condition
from ..values.convert import fields_as_input
from ..values.errors import EvenfallError, reworded
from .base import Write, WriteOperation


@frozen
class Step:
    """One write. If the story has overtaken it, it is skipped, unless it is `required`."""

    operation: WriteOperation[..., Any]
    request: Any
    required: Annotated[bool, "Fail, and do not skip, if the world refuses this write."] = False

    def as_input(self) -> dict[str, Any]:
        required = {"required": True} if self.required else {}
        return {self.operation.name: fields_as_input(self.request), **required}


@frozen
class Beat(Step):
    """A step of the script, played on the tick `at`."""

    at: Annotated[int, "The tick on which it is played. 0 is the set-up."] = 0
    after_turns: Annotated[
        bool, "Play it once the tick is over, as a write from outside would be."
    ] = False
    if_: Annotated[Condition | None, "A condition. If it is false then, the beat is left out."] = (
        None
    )


@frozen
class BatchItem:
    """`{op, params}`. One that is malformed keeps its error, since it may have to fall alone."""

    step: Step | None
    error: EvenfallError | None = None
    given: str = ""

    def as_input(self) -> dict[str, Any]:
        if self.step is None:
            return {"malformed": self.given}
        return {"op": self.step.operation.name, "params": fields_as_input(self.step.request)}


def _items(value: Sequence[Mapping[str, Any]]) -> Any:
    return value


@frozen
class BatchRequest(Write):
    """Several writes as one. Later items see earlier ones.

    If `atomic`, the first failure fails the call and nothing is written; otherwise each item
    stands or falls alone.
    """

    ops: Annotated[Sequence[BatchItem], "The writes, each as `op` and `params`."] = field(
        converter=_items
    )
    atomic: Annotated[bool, "Whether one failure undoes them all."] = True

    def __attrs_post_init__(self) -> None:
        for index, item in enumerate(self.ops):
            if self.atomic and item.error:
                raise item_failed(index, item.error)


def item_failed(index: int, error: EvenfallError) -> EvenfallError:
    failure = reworded(error, f"ops[{index}]: {error}")
    failure.__cause__ = error.__cause__
    return failure


@frozen
class ErrorInfo:
    kind: str
    message: str


@frozen
class BatchOutcome:
    """`result` is what the operation gives by itself, if `ok`; otherwise there is an `error`."""

    ok: bool
    result: Any = None
    error: ErrorInfo | None = None


@frozen
class BatchResult:
    items: list[BatchOutcome]
