"""How a character fades by itself, and when it will next forget something."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from ..state.holding_records import HoldingEnded, HoldingSet
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import Fading, MemoryRecord, MindChange
from ..state.renaming import Renamed
from ..state.stage import Stage
from ..state.stage_records import Curves
from ..values.prose import prose


def fading_of(stage: Stage, name: str) -> Fading | None:
    """None in a world of format 1 that has not been written to since."""
    curves, character = stage.kept.one(Curves), stage.entities[name]
    if curves is None:
        return None
    if character.retired:
        return Fading()
    holdings = character.forgetting or curves.forgetting
    memories = character.memory_forgetting or curves.memory_forgetting
    return Fading(
        holdings=holdings if holdings.fades and not curves.forgetting_hook else None,
        memories=memories if memories.fades and not curves.memory_hook else None,
        seconds_per_tick=stage.settings.seconds_per_tick,
        emotion_retention=curves.emotion_retention,
        baseline=character.baseline,
        by_hook=curves.forgetting_hook,
    )


def follow_curves(editor: MindEditor, stage: Stage, name: str) -> None:
    """The step by which a character takes up a change of curve."""
    if (fading := fading_of(stage, name)) and editor.mind.fading != fading:
        editor.make(fading)


def forget_faded_holdings(editor: MindEditor, tick: int) -> None:
    """The mind stands at the tick before. What this tick's run takes too low is forgotten."""
    if (fader := editor.mind.holding_fader) and fader.floor > 0:
        for it in list(editor.mind.at(tick).all_holdings()):
            if it.confidence < fader.floor and not it.record.pinned:
                editor.make(HoldingEnded(claim=it.record.claim, change="forgotten", faded=True))


def forget_faded_memories(editor: MindEditor, tick: int) -> None:
    if (fader := editor.mind.memory_fader) and fader.floor > 0:
        for it in editor.mind.at(tick).oldest_memories():
            if it.salience < fader.floor and not it.pinned:
                editor.make(forgotten(editor.mind.memories[it.id], "faded"))


def next_loss(mind: Mind, tick: int, changes: Sequence[MindChange] | None = None) -> int | None:
    """A later tick, before which it forgets nothing: of all, or of what some changes set."""
    if not any(it and it.floor > 0 for it in (mind.holding_fader, mind.memory_fader)):
        return None
    held = mind.holdings
    positions: Iterable[int | None] = range(len(held.records))
    memories: Iterable[MemoryRecord | None] = mind.memories_as_set.values()
    if changes is not None and not any(isinstance(it, Fading | Renamed) for it in changes):
        positions = (held.position(it.claim.text) for it in changes if isinstance(it, HoldingSet))
        memories = (
            mind.memories_as_set.get(it.id) for it in changes if isinstance(it, MemoryRecord)
        )

    def losses() -> Iterator[int | None]:
        for at in positions if (fader := mind.holding_fader) else ():
            if fader and at is not None and not (it := held.records[at]).pinned:
                yield fader.next_loss(
                    held.confidence[at], it.salience, it.learned_at, held.since[at], tick
                )
        for memory in memories if (fader := mind.memory_fader) else ():
            if fader and memory and not memory.pinned:
                yield fader.next_loss(*mind.memory_timing(memory), tick)

    return min(filter(None, losses()), default=None)


def forgotten(memory: MemoryRecord, reason: str | None) -> MemoryRecord:
    return replace(memory, version=memory.version + 1, forgotten=True, forget_reason=prose(reason))
