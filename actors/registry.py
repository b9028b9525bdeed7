"""Starting the actors of one world, and bringing characters their mail."""

from __future__ import annotations

import contextvars
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import trio
from rpds import HashTrieMap

from .async_hooks import HookCaller
from .character import CharacterActor, Waits
from .definition.scenario import Scenario
from .mailbox import WITHIN, Pace, Round, closed
from .state.mind import BLANK, Mind

M = TypeVar("M")
T = TypeVar("T")

_WAVE = 64
"""How many characters take their mail before other tasks get a turn."""


class Registry:
    """A character has a task only while it has mail.

    Starting a task costs more than most steps do, so a character that is done hands its task on to
    the next. One that has to call a user's hook, which may wait, gets a task to itself.
    """

    def __init__(self, nursery: trio.Nursery, scenario: Scenario, pace: Pace) -> None:
        self.scenario, self.pace = scenario, pace
        self.hooks = HookCaller(scenario, self.start)
        self._nursery = nursery
        self._context = contextvars.copy_context()
        self._context.run(WITHIN.set, self)

    @trio.lowlevel.enable_ki_protection
    def start(self, run: Callable[[], Awaitable[None]], name: str) -> None:
        self._context.run(lambda: self._nursery.start_soon(run, name=name))

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        """For a loop that is as long as the cast."""

        def waves(rest: Iterator[T]) -> Iterator[Iterable[T]]:
            for first in rest:
                self.pace()
                yield chain((first,), islice(rest, _WAVE - 1))

        return chain.from_iterable(waves(iter(items)))

    async def deliver(
        self,
        job: Callable[[CharacterActor, M], T | Waits[T]],
        mail: Mapping[str, M],
        minds: HashTrieMap[str, Mind],
    ) -> list[T]:
        """Each character's answer to its own mail, in the order of `mail`."""
        if not mail:
            return []
        asked = Round(len(mail))
        self.start(partial(self._take_mail, asked, job, mail, minds), "characters")
        return await asked.gathered()

    async def _take_mail(
        self,
        asked: Round,
        job: Callable[[CharacterActor, M], Any],
        mail: Mapping[str, M],
        minds: HashTrieMap[str, Mind],
    ) -> None:
        task = trio.lowlevel.current_task()
        try:
            await trio.lowlevel.checkpoint_if_cancelled()
            for index, (name, message) in enumerate(mail.items()):
                if index and not index % _WAVE:
                    await trio.lowlevel.checkpoint()
                if index >= asked.cutoff:
                    break
                task.name = f"character {name}"
                self.pace()
                actor = CharacterActor(name, minds.get(name, BLANK), self.scenario, self.hooks)
                try:
                    answer = asked.answers[index] = job(actor, message)
                except Exception as failure:
                    asked.fail(index, failure)
                    break
                if type(answer) is Waits:
                    asked.outstanding += 1
                    self.start(partial(asked.finish, index, answer.job), task.name)
        except BaseException:
            asked.fail(0, closed())
            raise
        finally:
            asked.leave()
