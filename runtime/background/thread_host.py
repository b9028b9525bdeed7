"""A world on a thread of the game's own process."""

import threading
from functools import partial

import trio

from ...actors.clock import Subscriber
from ...actors.storage.moments import Moment
from ..world import engine_of, running
from .dispatcher import Keeper, Order, Plan
from .host import Host


class ThreadHost(Host):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan, self._scenario = plan, plan.load()
        self._thread = threading.Thread(target=self._run, name="evenfall-world", daemon=True)
        self._keeper: Keeper | None = None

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
        plan, pace = self._plan, self.gate.pace
        async with running(
            self._scenario, plan.db, synchronous=plan.synchronous, pace=pace
        ) as world:
            engine = engine_of(world)
            engine.subscribers.append(Subscriber(plan.kinds, self._notify))
            self._keeper = Keeper(engine, pace)
            self._opened.set_result(None)
            if not self._is_closing:
                await self._keeper.run()

    def refuse_hooks(self) -> None:
        if self._keeper:
            self._keeper.engine.refuse_hooks()

    def _moment(self) -> Moment:
        assert self._keeper
        return self._keeper.engine.present()

    def _post(self, number: int, order: Order) -> None:
        assert self._keeper
        self._keeper.post(order, partial(self._answer, number))

    def _halt(self) -> None:
        if self._keeper:
            self._keeper.halt()

    def _join(self) -> None:
        self._thread.join()
