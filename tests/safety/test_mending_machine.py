"""The state machine, with patches shipped and words erased between its other steps."""

from concurrent.futures import Future
from pathlib import Path

import attrs
import pytest
import test_state_machine as machine
from hypothesis import Phase, strategies as st
from hypothesis.stateful import invariant, rule
from traces import traces
from trials import seeds

import evenfall

REFUSED = {"memory_forget": {"memory": "none"}}


def respelt(value, spellings):
    if isinstance(value, str):
        for old, new in spellings:
            value = value.replace(old, new)
    elif isinstance(value, list):
        value = [respelt(it, spellings) for it in value]
    elif isinstance(value, dict):
        value = {key: respelt(it, spellings) for key, it in value.items()}
    elif attrs.has(type(value)):
        value = type(value)(**respelt(attrs.asdict(value, recurse=False), spellings))
    return value


class Interpreter:
    """Speaks to a world in its marks and to the model in the words: nothing else may differ."""

    def __init__(self, world, marks):
        self.world, self.marks = world, marks

    def __getattr__(self, name):
        def call(*args, **params):
            args, params = respelt([list(args), params], self.marks.items())
            result = getattr(self.world, name)(*args, **params)
            back = [(mark, word) for word, mark in self.marks.items()]
            return result if isinstance(result, Future) else respelt(result, back)

        return call


class Shipped(machine.Village):
    def __init__(self, watched):
        self.patches, self.marks = [], {}
        super().__init__(watched)
        self.model.patched = 0

    @rule()
    def restart(self):
        self.opened.close()
        patches = [
            {
                "id": f"patch-{n}",
                "then": [{"commit": machine.commit_of(*gift)}, *[REFUSED] * is_bad],
            }
            for n, (gift, is_bad) in enumerate(self.patches)
        ]
        story = machine.STORY | {"patches": respelt(patches, self.marks.items())}
        self.db = Path(self.folder.name, "village.db")
        world = self.opened.enter_context(evenfall.start(story, self.db, synchronous="normal"))
        self.world = Interpreter(world, self.marks)

    @rule(gift=machine.gifts, is_bad=st.booleans())
    def ship_a_patch(self, gift, is_bad):
        self.patches.append((gift, is_bad))
        self.restart()

    @rule(word=st.sampled_from(["owl", "elk"]))
    def erase(self, word):
        if self.world.world.erase(text=word.upper()).result(120).count:
            self.marks[word] = f"[erased {len(self.marks) + 1}]"
            if self.patches:  # Or a rewind would play them in the old words.
                self.restart()
        assert traces(self.db, f"code {word}", f"sign {word}") == []

    @invariant()
    def all_is_well(self):
        for gift, is_bad in self.patches[self.model.patched :]:
            if not is_bad:
                self.model.give(*gift)
        self.model.patched = len(self.patches)
        super().all_is_well()


@pytest.mark.parametrize("seed", seeds(1, 40))
def test_patches_and_erasures_leave_the_world_in_agreement_with_the_model(seed):
    watched = {machine.PAST, machine.UNGIVEN, machine.CONFLICT, machine.LEAK, machine.AGREEMENT}
    machine.run(lambda: Shipped(watched), 5, [Phase.generate], seed)
