import json
import random

import pytest
import yaml
from examples_of_calls import CALLED, CALLS
from jsonschema import Draft7Validator, Draft202012Validator
from support import ROOT
from wiring import CLAIM, hosted

import evenfall
from evenfall.actors.definition.scenario import Scenario
from evenfall.actors.operations.table import BEAT_WRITES, OPERATIONS, READS
from evenfall.actors.tick.notices import KINDS
from evenfall.actors.values.convert import convert
from evenfall.runtime.server.json_schema import scenario_schema
from evenfall.runtime.server.openapi import openapi
from evenfall.runtime.server.wire import METHODS
from evenfall.runtime.world import engine_of
from evenfall.scenarios.loading.yaml_document import read_document

API, SCHEMA = openapi(), scenario_schema()
STORIES = [*ROOT.glob("scenarios/library/*.yaml"), *ROOT.glob("docs/examples/**/*.yaml")]
STORIES = [path for path in STORIES if "node_modules" not in path.parts]


def validator(schema):
    return Draft202012Validator({**schema, "components": API["components"]})


def schema_of(part):
    return part["content"]["application/json"]["schema"]


def post(method):
    return API["paths"][f"/v1/{method}"]["post"]


def parts(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(item, (*path, key))


def converts(value, cls):
    try:
        convert(value, cls)
    except evenfall.EvenfallError:
        return False
    return True


def test_the_command_prints_either_schema(shell):
    assert shell("schema").json == SCHEMA
    assert shell("schema", "--openapi").json == API


def test_both_are_sound_and_every_reference_leads_somewhere():
    Draft7Validator.check_schema(SCHEMA)
    Draft202012Validator.check_schema({"$defs": API["components"]["schemas"]})
    for document in (SCHEMA, API):
        places = {"/".join(["#", *map(str, path)]) for path, _ in parts(document)}
        assert {it for path, it in parts(document) if path[-1:] == ("$ref",)} <= places


def test_every_key_of_a_scenario_or_a_request_is_described():
    inputs = {
        name: schema
        for name, schema in (API["components"]["schemas"] | SCHEMA["definitions"]).items()
        if name.endswith(("Request", "Entry", "Input")) and name != "HistoryEntry"
    }
    bare = [
        path
        for path, it in parts({**inputs, "Scenario": {"properties": SCHEMA["properties"]}})
        if path[-2:-1] == ("properties",) and path[-1] != "id" and "then" not in path[:-1]
        if not it.keys() & {"description", "const"} and path[-1] not in ("length", "contains")
    ]
    assert bare == []


@pytest.mark.parametrize("path", STORIES, ids=lambda path: path.name)
def test_bundled_stories_fit_the_schema(path):
    # An editor reads a date as text.
    story = json.loads(json.dumps(yaml.safe_load(path.read_bytes()), default=str))
    Draft7Validator(SCHEMA).validate(story)


def test_every_operation_can_be_written_in_a_scenario():
    story = CALLED | {
        "script": [{"at": 1, name: it} for name, it in CALLS if name in BEAT_WRITES],
        "expect": [{name: it, "is": {}} for name, it in CALLS if name in READS],
    }
    Draft7Validator(SCHEMA).validate(story)
    assert converts(story, Scenario)


@pytest.mark.parametrize(
    ("text", "is_sound"),
    [
        ("name: 1984\nthings:\nforgetting:", True),
        ("things: [key, {id: well, name: The Well}, {rope: {name: Rope}}]", True),
        ("spaces: {yard: The Yard, loft: }", True),
        ("facts: [a b c, {subject: a, predicate: b}, {content: It rains}]", True),
        ("behaviours: [gossip, {wander: }, {routine: {stops: [yard]}}]", True),
        ("defaultTrust: 1\nscript: [{at: 0, set-phase: {phase: x}}]", True),
        ("triggers: [{id: t, condition: {type: event_count, eventType: a, threshold: 1}}]", True),
        ("expect: [{status: , is: {tick: {min: 1}, phase: {contains: a}}}]", True),
        ("expect: [{facts: {}, when: 3, is: {items: {length: {max: 2}}}}]", True),
        ("tick: 3", False),
        ("ticks: many", False),
        ("defaultTrust: 2", False),
        ("seconds_per_tick: 0", False),
        ("things: [two words]", False),
        ("forgetting: {curve: steep}", False),
        ("behaviours: [routine]", False),
        ("behaviours: [{gossip: {}, wander: {}}]", False),
        ("connections: [{from: yard}]", False),
        ("triggers: [{id: t, condition: {type: event_count, threshold: 1}}]", False),
        ("script: [{set_phase: {phase: x}}]", False),
        ("script: [{at: 1}]", False),
        ("script: [{at: 1, advance: {}}]", False),
        ("script: [{at: 1, set_environment: {}, set_phase: {phase: x}}]", False),
        ("expect: [{status: {}}]", False),
        ("expect: [{status: {}, is: {phaze: x}}]", False),
        ("expect: [{holds: {holder: a, claim: b}, is: {holds_as: sure}}]", False),
    ],
)
def test_the_schema_and_the_loader_agree(text, is_sound):
    text = f"characters: [ada]\n{text}"
    assert Draft7Validator(SCHEMA).is_valid(yaml.safe_load(text)) == is_sound
    assert converts(read_document(text, "story.yaml")[0], Scenario) == is_sound


def changed(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = changed(value[path[0]], path[1:], new)
    return copy


@pytest.mark.parametrize(("method", "params"), CALLS, ids=[name for name, _ in CALLS])
def test_the_description_and_the_converter_agree_on_each_request(method, params):
    described, rng = validator(schema_of(post(method)["requestBody"])), random.Random(0)
    described.validate(params)
    params = params | {"atomic": True} if method == "batch" else params
    odd = [True, -2, 0.5, 2, "word", " ", [], ["word"], {"unheard_of": 1}]
    variants = [changed(params, path, new) for path, _ in parts(params) if path for new in odd]
    variants += [{k: v for k, v in params.items() if k != key} for key in params]
    for variant in rng.sample(variants, min(len(variants), 80)):
        try:
            convert(variant, METHODS[method].request)
        except evenfall.EvenfallError as error:
            of_shape = any(it in str(error) for it in ("and must be", "is required", "not a known"))
            if of_shape and "must be a time" not in str(error):
                assert not described.is_valid(variant), error
        else:
            described.validate(variant)


async def test_real_results_notices_and_errors_fit_the_description(tmp_path):
    assert {name for name, _ in CALLS} == set(METHODS) >= set(OPERATIONS)
    async with hosted(CALLED) as host:
        engine_of(host.world).forks = tmp_path
        assert (await host.http.get("/v1/openapi.json")).json() == API
        listener = await host.socket()
        await listener.call("subscribe")
        for method, params in CALLS:
            result = await host.call(method, params)
            described = schema_of(post(method)["responses"]["200"])
            validator(described).validate(result)
            if method == "claim_schema":  # Its result is a schema, with no fixed keys.
                continue
            name = described["$ref"].rpartition("/")[2]
            assert set(result) == set(API["components"]["schemas"][name]["required"])
        refusal = await host.post("holds", {"holder": "nobody", "claim": CLAIM})
        validator(schema_of(API["components"]["responses"]["Error404"])).validate(refusal.json())
        await listener.call("status")
    for notice in listener.notices:
        validator({"$ref": "#/components/schemas/Notice"}).validate(notice)
    assert {notice["kind"] for notice in listener.notices} == KINDS - {"lagged", "edit"}
