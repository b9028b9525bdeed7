import json
import random
import re
from contextlib import asynccontextmanager

import pytest
import trio
import trio.testing
from examples_of_calls import CALLS
from support import LONG, PATIENCE_S
from wiring import CLAIM, STORY, TELL, gated, line, note, notes, request, until

import evenfall
from evenfall.actors.tick.backlog import BACKLOG
from evenfall.actors.values import limits
from evenfall.actors.values.convert import input_fields
from evenfall.actors.values.errors import BY_KIND
from evenfall.runtime.server import jsonrpc
from evenfall.runtime.server.jsonrpc import Conversation
from evenfall.runtime.server.wire import METHODS


class Client:
    def __init__(self, world):
        self.world, self.conversation, self._unread = world, Conversation(world), []

    async def send(self, message):
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        await self.conversation.receive(data)

    async def receive(self):
        with trio.fail_after(PATIENCE_S):
            self._unread = self._unread or (await anext(self.conversation.outbox))[::-1]
        return json.loads(self._unread.pop())

    async def ask(self, message):
        await self.send(message)
        return await self.receive()

    async def rest(self):
        await self.conversation.finish()
        messages = [it async for some in self.conversation.outbox for it in some]
        return [json.loads(it) for it in self._unread[::-1] + messages]


@asynccontextmanager
async def talking(hooks=None):
    async with evenfall.open_world(STORY, hooks=hooks) as world:
        yield Client(world)


@pytest.fixture
async def client():
    async with talking() as it:
        yield it


@pytest.mark.parametrize(
    ("message", "code", "kind"),
    [
        (b"{nope", -32700, "invalid"),
        (b'"\xff"', -32700, "invalid"),
        (b'{"id": 1e999}', -32700, "invalid"),
        (b"[" * 200_000, -32600, "too_large"),
        ([], -32600, "invalid"),
        ({"id": 1, "method": "status"}, -32600, "invalid"),
        (request("status", id=[1]), -32600, "invalid"),
        (request("fork", {"db": "copy.db"}), -32601, "invalid"),
        (request("holds", ["ada", CLAIM]), -32602, "invalid"),
        (request("subscribe", {"kinds": ["gossip"]}), -32602, "invalid"),
        (request("subscribe", False), -32602, "invalid"),
        (request("run_clock", {"rate": 0}), -32602, "invalid"),
        (request("character", {"character": "cy"}), -32000, "not_found"),
        (request("move", {"character": "bo", "to": "cell"}), -32000, "refused"),
    ],
    ids=lambda it: str(it)[:40],
)
async def test_an_error_has_its_code_and_kind(client, message, code, kind):
    error = (await client.ask(message))["error"]
    assert (error["code"], error["data"]["kind"]) == (code, kind)


async def test_requests_are_taken_as_engines_send_them(client):
    assert (await client.ask(request("status", [], id="a")))["id"] == "a"
    assert (await client.ask(request("advance", {"ticks": 2.0}, id=None)))["result"]["tick"] == 2
    holders = await client.ask(b"\xef\xbb\xbf" + line("whoHolds", {"claim": CLAIM}))
    assert holders["result"]["holders"] == ["ada"]


async def test_a_notification_is_carried_out_and_never_answered(client):
    await client.send({"jsonrpc": "2.0", "method": "advance"})
    await client.send([{"jsonrpc": "2.0", "method": "nonsense"}])
    assert await client.rest() == []
    assert (await client.world.status()).tick == 1


async def test_an_array_is_answered_with_one_array(client):
    replies = await client.ask([request("advance", id=1), 7, request("status", id=2)])
    assert {it["id"]: "result" in it for it in replies} == {1: True, None: False, 2: True}


async def test_a_read_overtakes_a_write_and_writes_keep_their_order():
    gate = gated()
    async with talking(gate.hooks) as client:
        await client.send(request("advance", id=0))
        for number in range(1, 6):
            await client.send(request("capture", note(str(number)), id=number))
        await gate.entered.wait()
        assert (await client.ask(request("status", id="read")))["result"]["tick"] == 0
        gate.release.set()
        assert [it["id"] for it in await client.rest()] == list(range(6))


async def test_notices_come_after_the_subscription_and_before_their_writes_reply(client):
    await client.send(request("subscribe", {"kinds": ["belief", "tick"]}, id="subscribed"))
    await client.send(request("tell", TELL, id="told"))
    await client.send(request("advance", id="advanced"))
    order = [it.get("id") or it["params"]["kind"] for it in await client.rest()]
    assert order == ["subscribed", "belief", "told", "tick", "advanced"]


async def test_a_second_subscription_replaces_the_first(client):
    await client.ask(request("subscribe"))
    await client.ask(request("subscribe", {"kinds": []}))
    assert "result" in await client.ask(request("advance"))


async def test_a_subscriber_that_falls_behind_is_told_how_much_it_lost(client):
    await client.ask(request("subscribe", {"kinds": ["event"]}))
    # Queued together, they share a commit, so the client cannot catch up in between.
    await client.send([request("batch", notes(BACKLOG)), request("batch", notes(7))])
    lagged, *kept, replies = await client.rest()
    assert (lagged["params"]["kind"], lagged["params"]["dropped"]) == ("lagged", 7)
    assert len(kept) == BACKLOG
    assert ["result" in reply for reply in replies] == [True, True]


async def test_the_clock_runs_until_it_is_paused(client):
    await client.ask(request("subscribe", {"kinds": ["tick"]}))
    assert (await client.ask(request("run_clock", {"rate": 200})))["result"] == {}
    assert [(await client.receive())["params"]["tick"] for _ in range(3)] == [1, 2, 3]
    await client.send(request("pause_clock"))
    await client.rest()
    paused = (await client.world.status()).tick
    await trio.sleep(0.05)
    assert (await client.world.status()).tick == paused


async def flood(client, message, count, sent):
    for _ in range(count):
        await client.send(message)
        sent.append(1)


async def test_a_client_that_does_not_read_is_not_listened_to(client, monkeypatch, nursery):
    monkeypatch.setattr(jsonrpc, "WAITING_BYTES", 10_000)
    nursery.start_soon(flood, client, request("snapshot"), 500, sent := [])
    await trio.testing.wait_all_tasks_blocked()
    assert 0 < len(sent) < 50
    assert all(["result" in await client.receive() for _ in range(500)])


async def test_writes_do_not_pile_up_behind_a_slow_tick(nursery):
    gate, count = gated(), jsonrpc.WAITING_WRITES + 50
    async with talking(gate.hooks) as client:
        await client.send(request("advance"))
        nursery.start_soon(flood, client, request("bookmark"), count, sent := [])
        await gate.entered.wait()
        await trio.testing.wait_all_tasks_blocked()
        assert len(sent) == jsonrpc.WAITING_WRITES - 1
        gate.release.set()
        await until(lambda: len(sent) == count)
        assert len(await client.rest()) == count + 1


async def test_an_array_cannot_ask_for_endless_replies(client, monkeypatch):
    monkeypatch.setattr(jsonrpc, "ARRAY_REPLY_BYTES", 10_000)
    replies = await client.ask([*[request("snapshot")] * 100, request("advance")])
    assert "result" in replies[0]
    assert replies[-1]["error"]["data"]["kind"] == "too_large"
    assert (await client.world.status()).tick == 0


async def test_a_request_of_eight_megabytes_is_taken_and_one_past_the_limit_is_not(client):
    assert "result" in await client.ask(request("capture", note("x" * 8_000_000)))
    refusal = await client.ask(request("capture", note("x" * limits.MESSAGE_BYTES)))
    assert refusal["error"]["data"]["kind"] == "too_large"


async def test_a_hooks_message_that_is_not_unicode_does_not_end_the_world():
    hooks = evenfall.Hooks()

    @hooks.turn
    def fail(me):
        raise ValueError("half a pair: \ud83d")

    async with talking(hooks) as client:
        error = (await client.ask(request("advance")))["error"]
        assert error["data"]["kind"] == "hook_failed"
        assert "result" in await client.ask(request("tell", TELL))


ODDITIES = [
    *(None, True, False, 0, 1, -1, 0.5, 3.0, 1e308, -1e308, 5e-324, 2**63, 2**63 - 1, 10**40),
    *("", " ", "\0", "not", "not not", "ada", "bo", "key", "yard", "stash", "thinks", "é́", "😀"),
    *("ada thinks " * 9 + CLAIM, "not " + CLAIM, "x" * 20_000, "0-0-0", "1.1", "held.1-0", "%_'\""),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "event.1", "memory.1", "²"),
    *([], {}, [[]], [None], ["ada", "ada"], [{}], {"": {}}, {"subject": "key", "predicate": "in"}),
    json.loads("[" * 70 + "]" * 70),
    json.loads('{"type": "not", "condition":' * 70 + "{}" + "}" * 70),
]
KEYS = ["id", "type", "claim", "space", "holder", "count", "acquired", "polarity", "baseline"]


def mutated(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.08:
        return rng.choice(ODDITIES)
    copy = value.copy()
    key, how = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy))), rng.random()
    if how < 0.1:
        del copy[key]
    elif how < 0.25 and isinstance(copy, dict):
        copy[rng.choice(KEYS)] = rng.choice(ODDITIES)
    elif how < 0.25:
        copy.append(copy[key])
    else:
        copy[key] = mutated(copy[key], rng)
    return copy


def damaged(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + rng.choice([b"", rng.randbytes(1), b'"', b"\\ud800"]) + data[at + 1 :]


def is_endless(data):
    """A valid request for a great deal of work is no fault."""
    found = re.search(rb'"method": "advance".*"ticks": ?(\d+)', data)
    return bool(found) and 10 < int(found[1]) < 2**63


async def kinds_of_answer(client, data):
    """In an array with a last request, even what has become a notification gets a reply."""
    replies = await client.ask(b"[%b,%b]" % (data, line("pause_clock")))
    replies = replies if isinstance(replies, list) else [replies]
    kinds = {it["error"]["data"]["kind"] if "error" in it else "result" for it in replies}
    assert kinds <= {"result", *BY_KIND} - {"storage"}, (data[:500], replies)
    return kinds


async def test_the_largest_whole_number_gets_a_result_or_a_typed_error_as_any_parameter(client):
    kinds = set()
    for method, params in CALLS:
        for key, *_ in input_fields(METHODS[method].request):
            if not is_endless(data := line(method, params | {key: 2**63 - 1})):
                kinds |= await kinds_of_answer(client, data)
        await client.ask(request(method, params))
    assert kinds >= {"result", "invalid"}


@pytest.mark.parametrize("seed", range(100 if LONG else 4))
async def test_whatever_is_sent_gets_a_result_or_a_typed_error(client, seed):
    rng, kinds = random.Random(seed), set()
    for method, params in CALLS:
        await client.ask(request(method, params))
    for method, params in CALLS * 30:
        if (keys := input_fields(METHODS[method].request)) and rng.random() < 0.5:
            params = params | {rng.choice(keys)[0]: rng.choice(ODDITIES)}
        for _ in range(rng.choice([0, 1, 1, 2])):
            params = mutated(params, rng)
        message = request(method, params)
        if rng.random() < 0.1:
            message = damaged(line(method, params), rng)
        elif rng.random() < 0.05:
            message = mutated(message, rng)
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        if not is_endless(data):
            kinds |= await kinds_of_answer(client, data)
    assert kinds >= {"result", "invalid", "not_found"}
