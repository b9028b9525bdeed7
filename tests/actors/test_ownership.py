"""A character owns its mind: no other step can reach it, and nothing else changes it."""

import functools
import gc
import types
from collections.abc import Mapping, Set

import msgspec
import pytest
import rpds
import trio
from mysteries import PLANTED
from saves import WRITES
from trials import MILL

import evenfall
from evenfall.actors.character import CharacterActor
from evenfall.actors.operations.table import Writes
from evenfall.actors.persistence import Persistence
from evenfall.actors.state.draft import Draft
from evenfall.actors.state.mind import BLANK, Mind
from evenfall.actors.state.mind_editor import MindEditor
from evenfall.actors.state.mood import Mood
from evenfall.actors.storage.codec import Encoder
from evenfall.actors.transaction import Transaction

MESSAGES = [name for name, it in vars(CharacterActor).items() if callable(it) and name[0] != "_"]


def curious():
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: me.state.update(saw=len(me.context().what_happened)))
    hooks.believe(lambda me, telling: None)
    hooks.appraise(lambda me, event: None)
    hooks.forgetting_curve(lambda holding, now: None)
    return hooks


async def play_everything():
    """Every write there is, but for the rewind, which reads minds back from the file."""
    async with evenfall.open_world(MILL, hooks=curious()) as world:
        for name, params in WRITES:
            if name != "rewind":
                try:
                    await getattr(world, name)(**params)
                except evenfall.EvenfallError:
                    continue
    reacts = {"actions.2.upon": {"learns": "chalice stolen-by $x"}}
    async with evenfall.open_world(evenfall.load_scenario(PLANTED, settings=reacts)) as world:
        await world.advance(4)


def reachable(root):
    """Every object that can be got at from one, short of code and of trio's own machinery."""
    seen, waiting = {}, [root]
    while waiting:
        it = waiting.pop()
        is_code = isinstance(it, type | types.ModuleType | evenfall.Hooks)
        if id(it) in seen or is_code or type(it).__module__.startswith("trio"):
            continue
        seen[id(it)] = it
        if isinstance(it, types.FunctionType):
            waiting += [cell.cell_contents for cell in it.__closure__ or ()]
        elif isinstance(it, msgspec.Struct):
            waiting += msgspec.structs.astuple(it)
        elif isinstance(it, Mapping | rpds.HashTrieMap):
            waiting += [*it.keys(), *it.values()]
        else:
            waiting += it if isinstance(it, Set | rpds.HashTrieSet) else gc.get_referents(it)
    return seen.values()


def watch_messages(monkeypatch):
    taken = set()

    def watched(name, take):
        def method(actor, message):
            taken.add(name)
            kinds = Mind | MindEditor | Draft
            others = [it for it in reachable((actor, message)) if isinstance(it, kinds)]
            assert [it for it in others if it is not actor.mind] == [], "another mind is in reach"
            return take(actor, message)

        return method

    for name in MESSAGES:
        monkeypatch.setattr(CharacterActor, name, watched(name, getattr(CharacterActor, name)))
    return taken


def watch_changes(monkeypatch):
    """Each change is made in its owner's task, and a mind is only ever what those made of it."""
    makers, answered, contents, encode = {}, {}, {}, Encoder().encode
    make, adopt, seal = MindEditor.make, Transaction._adopt, Persistence.seal

    def making(editor, change):
        makers.setdefault(id(editor), (editor, set()))[1].add(trio.lowlevel.current_task().name)
        make(editor, change)

    def adopting(transaction, answers):
        answers = list(answers)
        for name, editor in answers:
            if editor.changes:
                assert makers.pop(id(editor))[1] == {f"character {name}"}, "a stranger made it"
                answered[id(editor.mind)] = name
                contents[id(editor.mind)] = editor.mind, encode(editor.mind.snapshot())
        adopt(transaction, answers)

    def sealing(persistence, base, draft):
        for name, mind in draft.minds.items():
            assert mind is BLANK or answered.get(id(mind)) == name, "its actor never gave it"
            assert encode(mind.snapshot()) == contents[id(mind)][1], "it was changed in place"
        return seal(persistence, base, draft)

    monkeypatch.setattr(MindEditor, "make", making)
    monkeypatch.setattr(Transaction, "_adopt", adopting)
    monkeypatch.setattr(Persistence, "seal", sealing)
    return answered


async def test_no_message_leads_a_character_to_another_mind(monkeypatch):
    taken = watch_messages(monkeypatch)
    await play_everything()
    assert taken == set(MESSAGES)


async def test_a_mind_changes_only_in_its_own_actor(monkeypatch):
    answered = watch_changes(monkeypatch)
    await play_everything()
    assert set(answered.values()) >= {"zoé", "bram", "guest", "imp"}


def swaps_a_mind(draft, _):
    editor = MindEditor(draft.mind("bram"))
    editor.make(Mood(v=1.0))
    draft.minds = draft.minds.insert("bram", editor.mind)


def edits_in_place(draft, _):
    draft.mind("bram").holdings.confidence[0] = 0.125


def posts_a_mind(draft, _):
    draft.post("bram", lambda *_: None, draft.mind("zoé"))


@pytest.mark.parametrize(
    ("rule", "watch", "complaint"),
    [
        (swaps_a_mind, watch_changes, "its actor never gave it"),
        (edits_in_place, watch_changes, "changed in place"),
        (posts_a_mind, watch_messages, "another mind is in reach"),
    ],
)
async def test_a_rule_that_trespasses_is_caught(rule, watch, complaint, monkeypatch):
    usual = Writes.set_environment.rule
    trespassing = functools.wraps(usual)(lambda *given: rule(*given) or usual(*given))
    monkeypatch.setattr(Writes.set_environment, "rule", trespassing)
    watch(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        await play_everything()


def tasks(task=None):
    task = task or trio.lowlevel.current_root_task()
    below = (it for nursery in task.child_nurseries for it in nursery.child_tasks)
    return [task.name, *(name for it in below for name in tasks(it))]


async def test_a_character_has_a_task_only_while_it_has_mail():
    hooks, busy, everyone_is_in = evenfall.Hooks(), [], trio.Event()

    @hooks.turn
    async def wait_for_the_others(me):
        busy.append(trio.lowlevel.current_task())
        if len(busy) == 200:
            everyone_is_in.set()
        await everyone_is_in.wait()

    async with evenfall.open_world({"characters": {"hand": {"count": 200}}}, hooks=hooks) as world:
        idle = tasks()
        await world.advance()
        assert len(set(busy)) == 200
        assert sorted(tasks()) == sorted(idle)
        assert not [name for name in idle if name.startswith("character")]
