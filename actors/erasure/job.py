"""An erasure as a rewriting of the file."""

from ..operations.erase import EraseRequest, EraseResult
from ..state.hooks import Hooks
from ..storage.moments import Moment
from ..storage.rewriting import Rewritten, Workshop
from ..values.errors import StorageError
from .plan import Erasure


class DryRunOver(Exception):  # noqa: N818 - It is no error.
    """A job that raises changes nothing."""

    def __init__(self, result: EraseResult) -> None:
        self.result = result


def erase_in(request: EraseRequest, workshop: Workshop) -> EraseResult:
    """With nothing to erase the file is still written anew, which drops its free pages."""
    head = workshop.reader.head()
    assert head
    present = Moment.saved(workshop.reader, head.number, head.rewinds, Hooks())
    erasure = Erasure(present, request, workshop.pace, lambda share: workshop.report(0.8 * share))
    if request.dry_run:
        raise DryRunOver(erasure.result)
    workshop.copy_all()
    with workshop.draft as draft:
        draft.execute("BEGIN")
        for sql, *values in erasure.statements:
            workshop.pace()
            draft.execute(sql, values)
    return erasure.result


def outcome_of(rewritten: Rewritten[EraseResult]) -> EraseResult:
    if not rewritten.is_flushed:
        raise StorageError(
            "the words no longer read, but their bytes are still in the file: another program is "
            "in the middle of reading it, or the disk is full. See to that, and erase again."
        )
    return rewritten.outcome
