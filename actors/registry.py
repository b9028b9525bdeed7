"""The actors of one world, in a nursery that the world owns."""

import contextvars
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TypeVar

import trio

from .character import CharacterActor
from .definition.scenario import Scenario
from .mailbox import WITHIN, Actor, Pace

T = TypeVar("T")


class Registry:
    """The stage runs writes' rules, and so alone changes the cast, places, canon and the log."""

    def __init__(self, nursery: trio.Nursery, scenario: Scenario, pace: Pace) -> None:
        self.scenario, self.pace = scenario, pace
        self._nursery = nursery
        self._characters: dict[str, CharacterActor] = {}
        self._context = contextvars.copy_context()
        self._context.run(WITHIN.set, self)
        self.stage = Actor(pace)
        self.start(self.stage.run, "the stage")

    def start(self, run: Callable[[], Awaitable[None]], name: str) -> None:
        self._context.run(lambda: self._nursery.start_soon(run, name=name))

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        """For a loop that is as long as the cast."""
        for index, item in enumerate(items):
            if not index % 64:
                self.pace()
            yield item

    def character(self, name: str) -> CharacterActor:
        character = self._characters.get(name)
        if character is None:
            character = self._characters[name] = CharacterActor(name, self.scenario, self.pace)
            self.start(character.run, f"character {name}")
        return character
