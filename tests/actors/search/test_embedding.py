"""An embedder works behind the story's back, and its faults cost only likeness of meaning."""

import shutil
import sys
import threading
import time
from pathlib import Path

import pytest
import trio

import evenfall
from evenfall.actors.embedding import Embedding

INN = {"characters": ["ada", "bo"], "embed_timeout": 20}
MINI = "Xenova/all-MiniLM-L6-v2"
DAYS = {
    "bread": "The baker raised the price of bread.",
    "mare": "The pedlar made off with my mare.",
    "rain": "It poured all night.",
}


def numbers(texts):
    return [[float("mare" in it or "horse" in it), 0.5] for it in texts]


def hooks_with(embed, model="toy"):
    hooks = evenfall.Hooks()
    hooks.embed(model)(embed)
    return hooks


def noting(asked, model="toy"):
    return hooks_with(lambda texts: asked.extend(texts) or numbers(texts), model)


async def live(world, who="ada"):
    for name, text in DAYS.items():
        await world.memory_commit(who, "episodic", text, id=f"{who}-{name}")
        await world.advance()


async def settled(world):
    with trio.fail_after(120):
        while (await world.embedding()).pending:
            await trio.sleep(0.02)


async def best(world, query="stolen horse", **more):
    return [it.id for it in await world.recall("ada", query, ranker="hybrid", limit=1, **more)]


async def test_nothing_is_embedded_twice_by_one_model(tmp_path):
    asked = []
    async with evenfall.open_world(INN, tmp_path / "inn.db", hooks=noting(asked)) as world:
        await live(world)
        await live(world, "bo")
        assert await best(world) == await best(world, DAYS["mare"]) == ["ada-mare"]
        await world.fork(tmp_path / "fork.db")
        await world.rewind(0)
        await live(world, "bo")
    for name in ("inn.db", "fork.db"):
        async with evenfall.open_world(INN, tmp_path / name, hooks=noting(asked)) as world:
            await settled(world)
    assert sorted(asked) == sorted([*DAYS.values(), "stolen horse"])


async def test_another_model_begins_again_and_mixes_nothing_in(tmp_path):
    async with evenfall.open_world(INN, tmp_path / "inn.db", hooks=hooks_with(numbers)) as world:
        await live(world)
        await settled(world)
    other = hooks_with(
        lambda texts: [[0.5, float("poured" in it or "horse" in it)] for it in texts], "b"
    )
    async with evenfall.open_world(INN, tmp_path / "inn.db", hooks=other) as world:
        assert await best(world) == ["ada-rain"]
    async with evenfall.open_world(INN, tmp_path / "inn.db") as world:
        assert await best(world, vector=[1, 0.5]) == []


async def test_a_memory_with_the_callers_vector_is_not_embedded():
    async with evenfall.open_world(INN, hooks=noting(asked := [])) as world:
        await world.memory_commit("ada", "episodic", "My nag is gone.", id="nag", vector=[1, 0.5])
        await world.memory_commit("ada", "episodic", "Rain.")
        assert await best(world) == ["nag"]
    assert sorted(asked) == ["Rain.", "stolen horse"]


async def test_an_async_hook_serves_memories_and_the_query_brings_its_vector():
    async def embed(texts):
        await trio.sleep(0)
        return numbers(texts)

    async with evenfall.open_world(INN, hooks=hooks_with(embed)) as world:
        await live(world)
        await settled(world)
        assert await best(world) == []
        assert await best(world, vector=[1, 0.5]) == ["ada-mare"]


async def test_a_stuck_hook_holds_up_no_write_no_read_and_no_close():
    freed = threading.Event()
    hooks = hooks_with(lambda texts: freed.wait() and numbers(texts))
    async with evenfall.open_world(INN | {"embed_timeout": 0.01}, hooks=hooks) as world:
        with world.subscribe(["skipped"]) as notices:
            await live(world)
            assert await best(world, "bread") == ["ada-bread"]
            notice = await anext(notices)
        assert (notice.origin, notice.operation) == ("embedder", "embed")
        assert "embed_timeout" in notice.reason
    freed.set()


async def hang(texts):
    await trio.sleep_forever()


@pytest.mark.parametrize(
    ("embed", "reason"),
    [
        (lambda texts: 1 / 0, "ZeroDivisionError"),
        (lambda texts: sys.exit(3), "SystemExit"),
        (lambda texts: None, "one for each text"),
        (lambda texts: [[float("inf")] for _ in texts], "vector"),
        (hang, "hook_timeout"),
    ],
)
async def test_a_failing_hook_is_a_notice_and_words_still_work(embed, reason):
    async with evenfall.open_world(INN | {"hook_timeout": 0.2}, hooks=hooks_with(embed)) as world:
        with world.subscribe(["skipped"]) as notices:
            await live(world)
            assert await best(world, "bread") == ["ada-bread"]
            assert reason in (await anext(notices)).reason
            assert reason in (await world.embedding()).error


async def test_the_error_is_there_by_the_time_of_its_notice(monkeypatch):
    soon = Embedding._soon
    monkeypatch.setattr(Embedding, "_soon", lambda *args: soon(*args) or time.sleep(0.1))
    async with evenfall.open_world(INN, hooks=hooks_with(lambda texts: 1 / 0)) as world:
        with world.subscribe(["skipped"]) as notices:
            await world.memory_commit("ada", "episodic", DAYS["rain"])
            assert (await anext(notices)).reason == (await world.embedding()).error


async def test_what_failed_is_tried_again():
    faults = [ConnectionError("down")]

    def embed(texts):
        if faults:
            raise faults.pop()
        return numbers(texts)

    async with evenfall.open_world(INN, hooks=hooks_with(embed)) as world:
        await live(world)
        await settled(world)
        assert await best(world) == ["ada-mare"]
        assert (await world.embedding()).error is None


@pytest.mark.parametrize("process", [False, True])
def test_a_background_world_finds_by_meaning(process):
    hooks = hooks_with(lambda texts: [[float("mare" in it or "horse" in it), 0.5] for it in texts])
    with evenfall.start(INN, hooks=hooks, process=process) as world:
        for name, text in DAYS.items():
            world.memory_commit("ada", "episodic", text, id=name).result()
        assert world.recall("ada", "stolen horse", ranker="hybrid").items[0].id == "mare"
        while world.embedding().pending:
            time.sleep(0.02)
        assert world.recall("ada", ranker="hybrid", vector=[1, 0.5]).items[0].id == "mare"


async def test_without_the_extra_the_error_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(evenfall.InvalidError, match=r'pip install "evenfall\[meaning\]"'):
        async with evenfall.open_world(INN | {"embedder": {"model": MINI}}):
            pass


async def test_a_folder_without_a_model_is_a_notice(tmp_path):
    async with evenfall.open_world(INN | {"embedder": {"model": str(tmp_path)}}) as world:
        with world.subscribe(["skipped"]) as notices:
            await live(world)
            assert "there is no file onnx/model.onnx" in (await anext(notices)).reason
            assert await best(world, "bread") == ["ada-bread"]


@pytest.mark.parametrize("source", ["hub", "folder"])
async def test_a_real_model_finds_paraphrases(source, tmp_path):
    if source == "folder":
        from huggingface_hub import snapshot_download

        files = snapshot_download(MINI, allow_patterns=["*.json", "onnx/model.onnx"])
        shutil.copytree(files, tmp_path / "mini")
    story = Path(tmp_path, "inn.yaml")
    model = MINI if source == "hub" else "mini"
    story.write_text(f"{{characters: [ada], embed_timeout: 20, embedder: {{model: {model}}}}}")
    async with evenfall.open_world(story) as world:
        await live(world)
        await settled(world)
        assert await best(world) == ["ada-mare"]
        assert await best(world, "wet weather") == ["ada-rain"]


@pytest.mark.parametrize("db", [None, "inn.db"])
def test_an_expectation_is_judged_by_meaning(db, tmp_path):
    memories = [{"character": "ada", "type": "world", "content": it} for it in DAYS.values()]
    asked = {"character": "ada", "query": "horse", "ranker": "hybrid", "limit": 1}
    story = INN | {
        "ticks": 1,
        "script": [{"at": 1, "memory_commit": it} for it in memories],
        "expect": [{"recall": asked, "is": {"items": [{"content": DAYS["mare"]}]}}],
    }
    with evenfall.run(story, db and tmp_path / db, hooks=hooks_with(numbers)) as result:
        assert [it.passed for it in result.expectations] == [True]
