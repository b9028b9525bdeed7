"""The embedding actor: it feeds an `Embedder` the world's memories, and saves what that makes."""

import inspect
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import trio

from .async_hooks import HookCaller
from .definition.embedder import Embed, model_in
from .definition.scenario import Scenario
from .persistence import Persistence
from .registry import Registry
from .search.bm25 import Document
from .search.embedder import Embedder
from .state.hooks import embedding_model, hook_of, users_traceback
from .state.log import Skipped
from .state.mind_records import MemoryRecord
from .storage.moments import Present
from .storage.saved_vectors import SavedVectors
from .storage.sealing import Sealed
from .values.errors import EvenfallError, HookFailedError

_LOAD_S = 10.0
"""How long opening waits for a model. A download may go on after that."""
_GATHER_S = 0.2
"""How long vectors wait for others to share their commit."""
_LAST_BATCH_S = 0.5


def has_embedder(scenario: Scenario) -> bool:
    return bool(scenario.embedder or hook_of(scenario.code, "embed"))


def source_of(scenario: Scenario) -> tuple[str, Callable[[], Embed]]:
    """The name of the model, and what loads it. A hook comes before an `embedder`."""
    if hook := hook_of(scenario.code, "embed"):
        return embedding_model(scenario.code), lambda: hook
    assert scenario.embedder
    return model_in(scenario.embedder, scenario.origin.beside(scenario.embedder.model))


class Embedding:
    """Its plain methods, but for `follow`, are called on the embedder's thread or a reader's."""

    _embedder: Embedder | None = None
    _load: Callable[[], Embed]

    def __init__(
        self,
        registry: Registry,
        persistence: Persistence,
        present: Callable[[], Present],
        tell: Callable[[Skipped], None],
    ) -> None:
        self._registry, self._persistence = registry, persistence
        self._present, self._tell = present, tell
        self._token, self._made = trio.lowlevel.current_trio_token(), trio.Event()
        self._hook = hook_of(registry.scenario.code, "embed")
        self._is_async = inspect.iscoroutinefunction(self._hook)

    async def prepare(self) -> None:
        """Before the first write, whose vectors are filed under the model's name."""
        scenario = self._registry.scenario
        if not has_embedder(scenario):
            return
        model, self._load = await trio.to_thread.run_sync(source_of, scenario)
        self._embedder = Embedder(model, self, scenario.embed_timeout, not self._is_async)
        self._persistence.reader.embedder = self._embedder

    async def start(self) -> None:
        """Loading holds the GIL, so it is better done before there are frames to hold up."""
        if not (embedder := self._embedder):
            return
        if not self._hook:
            loading = threading.Thread(target=self._try_loading, daemon=True)
            loading.start()
            await trio.to_thread.run_sync(loading.join, _LOAD_S, abandon_on_cancel=True)
        embedder.thread.start()
        self._registry.start(lambda: self._run(embedder), "embedding")

    def _try_loading(self) -> None:
        assert self._embedder
        try:
            self._load()
        except Exception as fault:
            self._embedder.fail(fault)

    @trio.lowlevel.enable_ki_protection
    async def _run(self, embedder: Embedder) -> None:
        try:
            while True:
                await self._made.wait()
                await trio.sleep(_GATHER_S)
                self._made = trio.Event()
                try:
                    await self._persistence.ask(self._persistence.save_vectors)
                except EvenfallError as error:
                    embedder.fail(error)
        finally:
            embedder.stop()
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(embedder.thread.join, _LAST_BATCH_S)

    def follow(self, moments: Sequence[Sealed], rewound: bool) -> None:
        if self._embedder:
            changes = (it for each in moments for _, some in each.entry.changed for it in some)
            made = [it for it in changes if isinstance(it, MemoryRecord) and not it.forgotten]
            if made or rewound:
                self._embedder.add(made, review=rewound)

    def standing_fault(self) -> Skipped | None:
        return _skipped(reason) if (reason := self._embedder and self._embedder.error()) else None

    def embed(self, texts: list[str]) -> Iterable[Any]:
        assert self._embedder
        if self._is_async:
            answer = Future[Iterable[Any]]()
            self._token.run_sync_soon(self._start_hook, texts, answer)
            return answer.result()
        # A thread cannot be cancelled, so one that hangs is only reported.
        limit = self._registry.scenario.hook_timeout
        late = f"it is taking longer than hook_timeout, which is {limit:g} seconds."
        watch = threading.Timer(min(limit, threading.TIMEOUT_MAX), self._embedder.fail, [late])
        watch.daemon = True
        watch.start()
        try:
            given = self._load()(texts)
            return given if self._hook else list(given)  # fastembed works as it is iterated.
        finally:
            watch.cancel()

    def _start_hook(self, texts: list[str], answer: Future[Iterable[Any]]) -> None:
        async def call() -> None:
            caller = HookCaller(self._registry.scenario, self._registry.start)
            try:
                answer.set_result(
                    await caller.call("embed", None, self._present().clock.tick, texts)
                )
            except EvenfallError as error:
                answer.set_exception(error)
            finally:
                answer.cancel()

        try:
            self._registry.start(call, "embedding")
        except RuntimeError:  # The world has closed.
            answer.cancel()

    def memories(self) -> Iterator[Document]:
        return (
            it for mind in self._present().minds.values() for it in mind.memories_as_set.values()
        )

    def _vectors(self) -> SavedVectors:
        return SavedVectors(self._persistence.reader, self._present().lineage)

    def lacking(self, memories: Sequence[Document], size: int | None) -> list[Document]:
        assert self._embedder
        bodies = self._vectors().of(memories, self._embedder.model, size)
        return [it for it, body in zip(memories, bodies, strict=True) if not body]

    def saved(self, key: bytes) -> bytes | None:
        assert self._embedder
        rows = self._vectors().saved([key], self._embedder.model)
        return next((body for memory, _, body in rows if not memory), None)

    def save_soon(self) -> None:
        self._soon(lambda: self._made.set())

    def reason_of(self, fault: BaseException | str) -> str:
        reason = str(fault) if isinstance(fault, str | EvenfallError) else users_traceback(fault)
        if not isinstance(fault, HookFailedError):
            reason = f"the {'embed hook' if self._hook else 'embedder'} failed: {reason}"
        return reason

    def report(self, reason: str) -> None:
        self._soon(lambda: self._tell(_skipped(reason)))

    def _soon(self, job: Callable[[], None]) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(job)


def _skipped(reason: str) -> Skipped:
    return Skipped(origin="embedder", name="", operation="embed", kind="hook_failed", reason=reason)
