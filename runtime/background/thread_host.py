"""A world on a thread of the game's own process."""

import threading
from functools import partial

import trio
from attrs import evolve

from ...actors.state.hooks import rewrapped
from ...actors.storage.moments import Moment
from ...actors.timeline import Subscriber
from ..world import engine_of, running
from .dispatcher import Dispatcher, Launch, Order
from .host import Host


class ThreadHost(Host):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch_as, self._scenario = launch, launch.load()
        if loop := launch.loop:
            self._scenario = evolve(self._scenario, code=rewrapped(self._scenario.code, loop.wrap))
            self._blocking = loop.waiting
        self._thread = threading.Thread(target=self._run, name="evenfall-world", daemon=True)
        self._dispatcher: Dispatcher | None = None

    def _launch(self) -> None:
        self._thread.start()

    def _run(self) -> None:
        failure = None
        try:
            trio.run(self._keep)
        except BaseException as error:
            failure = error
        self._ended(failure)

    async def _keep(self) -> None:
        launch, pace = self._launch_as, self.gate.pace
        async with running(
            self._scenario, launch.db, synchronous=launch.synchronous, pace=pace
        ) as world:
            engine = engine_of(world)
            engine.subscribe(Subscriber(launch.kinds, self._notify))
            self._dispatcher = Dispatcher(engine, pace)
            self._opened.set_result(None)
            if not self._is_closing:
                await self._dispatcher.run()

    def refuse_hooks(self) -> None:
        if self._dispatcher:
            self._dispatcher.engine.refuse_hooks()

    def _moment(self) -> Moment:
        assert self._dispatcher
        return self._dispatcher.engine.present()

    def _post(self, number: int, order: Order) -> None:
        assert self._dispatcher
        self._dispatcher.post(order, partial(self._answer, number))

    def _halt(self) -> None:
        if self._dispatcher:
            self._dispatcher.halt()

    def _join(self) -> None:
        self._thread.join()
