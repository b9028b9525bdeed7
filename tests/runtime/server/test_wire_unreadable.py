"""A message that cannot be read is still refused under its id, so no client waits for ever."""

import json

import pytest
import trio
from hypothesis import given, strategies as st
from wiring import STORY, hosted, line

import evenfall
from evenfall.actors.values import limits
from evenfall.runtime.server.skim import Skim
from evenfall.runtime.server.stdio import serve_stdio

FAULTS = {
    "half an escaped emoji": (rb'"good night \ud83c"', -32700),
    "half an emoji's bytes": (b'"good night \xf0\x9f"', -32700),
    "a bad escape": (rb'"C:\mill \"id\": 9"', -32700),
    "not a number": (b"NaN", -32700),
    "a trailing comma": (b'{"id": 9,}', -32700),
    "too deep": (b"[" * 5000 + b"]" * 5000, -32600),
    "just too long": (b'"%b"' % (b"x" * 100_000), -32600),
    "too long to keep": (b'"%b"' % (b'x\\"}' * 40_000), -32600),
}


@pytest.fixture(autouse=True)
def _with_small_limits(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)
    monkeypatch.setattr(limits, "LIST_ITEMS", 5)


async def over_stdio(messages, folder):
    (folder / "in").write_bytes(b"\n".join([*messages, line("status")]))
    with (folder / "in").open("rb") as source, (folder / "out").open("wb") as sink:
        async with evenfall.open_world(STORY) as world:
            await serve_stdio(world, source.fileno(), sink.fileno(), trio.Event())
    return list(map(json.loads, (folder / "out").read_bytes().splitlines()))


async def over_a_socket(messages, _):
    async with hosted() as host:
        client, replies = await host.socket(), []
        for message in (*messages, line("status")):
            await client.send(message)
            replies.append(await client.receive())
        return replies


def refused(reply):
    if isinstance(reply, list):
        return list(map(refused, reply))
    return reply["id"], reply["error"]["code"]


@pytest.mark.parametrize("replies_to", [over_stdio, over_a_socket])
@pytest.mark.parametrize("fault", FAULTS)
async def test_each_id_is_answered_and_nothing_is_carried_out(fault, replies_to, tmp_path):
    value, code = FAULTS[fault]
    call = b'"jsonrpc": "2.0", "method": "advance", "params": {"id": 0, "attempt_id": %b}' % value
    first, last = b'{"id": 7, %b}' % call, '{%b, "id": "é"}'.encode() % call
    array = b'[%b, {%b, "id": 2}, %b]' % (line("advance")[:-1], call, line("advance", id=3)[:-1])
    *refusals, status = await replies_to([first, last, b"\xef\xbb\xbf" + array], tmp_path)
    assert refused(refusals) == [(7, code), ("é", code), [(1, code), (2, code), (3, code)]]
    assert status["result"]["tick"] == 0


async def test_an_array_of_too_many_requests_has_each_refused(tmp_path):
    array = b"[%b]" % b",".join(line("status", id=n)[:-1] for n in range(6))
    assert refused((await over_stdio([array], tmp_path))[0]) == [(n, -32600) for n in range(6)]


async def test_an_id_that_may_itself_be_cut_is_not_guessed(tmp_path):
    messages = [b'{"id": 12', b'{"id": "ab', b'[{"params": {"id": 4}}', b'{"id": 12, "meth']
    *refusals, _ = await over_stdio(messages, tmp_path)
    assert [it["id"] for it in refusals] == [None, None, None, 12]


async def test_text_cut_inside_an_emoji_is_told_its_repair(tmp_path):
    messages = [b'{"a": %b, "id": 1}' % value for value, _ in list(FAULTS.values())[:3]]
    *refusals, _ = await over_stdio(messages, tmp_path)
    assert ["whole characters" in it["error"]["message"] for it in refusals] == [True, True, False]


WORDS = st.sampled_from(["id", "x" * 5000 + "\\"]) | st.text('id"\\[]{}:, é')
DATA = st.recursive(WORDS, lambda it: st.lists(it) | st.dictionaries(WORDS, it), max_leaves=6)


@given(st.lists(st.tuples(DATA, st.integers(0, 999) | st.text('"\\]é'))), st.integers(1, 40))
def test_the_ids_are_those_that_a_decoder_finds_wherever_the_message_is_split(requests, size):
    message = json.dumps([{"params": data, "id": id} for data, id in requests[:3]]).encode()
    skim, size = Skim(), size + len(message) // 100

    async def read():
        for start in range(0, len(message), size):
            await skim.read(message[start : start + size])

    trio.run(read)
    assert skim.ids == [id for _, id in requests[:3]]
