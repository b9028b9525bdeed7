"""The world as the `condition` and `on_phase` hooks see it."""

from typing import Any

from ..operations.base import Call, Operation, ReadOperation, WriteOperation
from ..operations.table import Reads, StoryWrites
from ..state.world_state import WorldState


class WorldView(Reads):
    """Every read, called without await, on the state that the transaction has reached."""

    def __init__(self, world: WorldState) -> None:
        self._world = world

    def _read(self, operation: ReadOperation[..., Any], request: Any) -> Any:
        return operation.answer(self._world, request)


class PhaseWorld(WorldView, StoryWrites):
    """Reads, and writes that are queued: they join the transaction when the hook returns."""

    def __init__(self, world: WorldState, queue: list[Call]) -> None:
        super().__init__(world)
        self._queue = queue

    def _write(self, operation: WriteOperation[..., Any], request: Any) -> None:
        self._queue.append(Call(operation, request))

    @classmethod
    def _returns(cls, operation: Operation[..., Any]) -> Any:
        return None if isinstance(operation, WriteOperation) else operation.result
