"""What every transport shares: the methods, and the JSON of requests and of errors."""

import codecs
import inspect
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from attrs import frozen

from ...actors.operations.base import Call, Done, Operation, ReadOperation
from ...actors.operations.steps import ErrorInfo
from ...actors.operations.table import OPERATIONS
from ...actors.tick.notices import NoticeKind
from ...actors.values import limits
from ...actors.values.convert import chosen, convert
from ...actors.values.errors import (
    EvenfallError,
    InvalidError,
    ProblemsError,
    TooLargeError,
    quoted,
)
from ...actors.values.fields import Positive, When
from ..engine import Answer, Engine

GRACE_S = 2.0
"""How long a service that has been told to stop goes on with what it has received."""
ARRAY_REPLY_BYTES = 4 * limits.MESSAGE_BYTES
"""The replies to an array go as one message, so they cannot wait for the client to read."""
_PLAIN_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\w|lpt\w) *(\.|$)|.*-(wal|shm|lock|journal)$)\w([\w .-]*\w)?", re.I
)
"""On any system: no folder, drive, stream or device, and none of the files beside a world."""
STATUS = {
    "invalid": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "stale": 409,
    "refused": 409,
    "too_large": 413,
    "hook_failed": 500,
    "storage": 500,
    "internal": 500,
}
"""Each kind of error, and its status in HTTP."""


@frozen
class RunClockRequest:
    """Tick `rate` times a second, until `pause_clock` or a tick that fails."""

    rate: Annotated[Positive, "Ticks a second."]


@frozen
class PauseClockRequest:
    """Stop the clock from ticking by itself. The answer comes once the tick under way is over."""


@frozen
class ForkRequest:
    """Copy the history up to a moment into a new file, in the folder of `serve --forks`."""

    db: Annotated[str, "The new file's name, with no folder."]
    at: Annotated[When | None, "The tick or bookmark at which the copy ends."] = None
    history: Annotated[bool, "With false, the file has that one moment."] = True


@frozen
class SubscribeRequest:
    """Start notices, of all kinds or of those given. It replaces an earlier subscription."""

    kinds: Sequence[NoticeKind] | None = None


class Method(NamedTuple):
    request: type[Any]
    result: Any
    start: Callable[[Engine, Any, Answer], None]

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.request) or ""

    def call(self, engine: Engine, params: object, answer: Answer) -> None:
        """Writes are made in the order of these calls. A read is answered at once."""
        try:
            # Some engines cannot tell an empty mapping from an empty list.
            self.start(engine, convert(None if params == [] else params, self.request), answer)
        except Exception as error:
            answer(None, error)


def _method(operation: Operation[..., Any]) -> Method:
    def start(engine: Engine, request: Any, answer: Answer) -> None:
        if isinstance(operation, ReadOperation):
            answer(operation.answer(engine.present(), request), None)
        else:
            engine.submit(Call(operation, request), answer)  # type: ignore[arg-type]

    return Method(operation.request, operation.result, start)


def _run_clock(engine: Engine, request: RunClockRequest, answer: Answer) -> None:
    engine.run_clock(request.rate)
    answer(Done(), None)


def _pause_clock(engine: Engine, _: PauseClockRequest, answer: Answer) -> None:
    engine.pause_clock(lambda: answer(Done(), None))


def _fork(engine: Engine, request: ForkRequest, answer: Answer) -> None:
    assert engine.forks
    if not _PLAIN_NAME.fullmatch(name := request.db) or len(name.encode()) > 200:
        raise InvalidError(
            f"db must be a plain file name, such as slot-1.db, and {quoted(name)} is not one."
        )
    engine.fork(engine.forks / name, request.at, request.history, answer)


METHODS: Mapping[str, Method] = {
    **{name: _method(operation) for name, operation in OPERATIONS.items()},
    "run_clock": Method(RunClockRequest, Done, _run_clock),
    "pause_clock": Method(PauseClockRequest, Done, _pause_clock),
    "fork": Method(ForkRequest, Done, _fork),
}


def method_named(name: str, methods: Mapping[str, Method], engine: Engine) -> Method:
    """A service without `--forks` has no method that writes a file."""
    try:
        method = methods.get(name) or chosen(name, methods, "operation")
    except ProblemsError as found:
        raise found.error() from None
    if method.request is ForkRequest and engine.forks is None:
        raise InvalidError("this service writes no forks. Start it with --forks FOLDER.")
    return method


def too_long() -> TooLargeError:
    return TooLargeError(f"a message may have {limits.MESSAGE_BYTES:,} bytes. Split it.")


def decoded(message: bytes) -> Any:
    if len(message) > limits.MESSAGE_BYTES:
        raise too_long()
    try:
        # .NET's default UTF-8 writer begins with a byte-order mark.
        return msgspec.json.decode(message.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        raise TooLargeError(f"the message {limits.is_too_deep()}") from None
    except (ValueError, msgspec.DecodeError) as error:
        is_cut = re.search("surrogate|utf-8", str(error), re.I)
        repair = ". If text was shortened, cut it between whole characters." if is_cut else ""
        raise InvalidError(f"the message is not JSON in UTF-8: {error}{repair}") from None


def error_info(error: BaseException) -> ErrorInfo:
    if isinstance(error, EvenfallError):
        kind, message = error.kind, str(error)
    else:
        logging.getLogger("evenfall").error("A request failed unexpectedly.", exc_info=error)
        kind, message = "internal", repr(error)
    # A hook's own message may hold half a surrogate pair, which UTF-8 cannot carry.
    return ErrorInfo(kind, message.encode(errors="backslashreplace").decode())
