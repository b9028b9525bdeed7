"""Rules in the JSON Schema, and proofs over the wire."""

import pytest
import yaml
from jsonschema import Draft7Validator, Draft202012Validator
from mysteries import CHALICE, PLANTED, rule, village
from wiring import hosted

from evenfall.runtime.server.json_schema import scenario_schema
from evenfall.runtime.server.openapi import openapi


@pytest.mark.parametrize(
    ("clause", "is_valid"),
    [
        ("$x muddy", True),
        ({"holds": "$x muddy", "above": 0.2, "how": "told"}, True),
        ({"heard": "$x muddy", "from": "$y"}, True),
        ({"told": "$x muddy", "to": "ann"}, True),
        ({"one_of": ["jem"], "as": "$x"}, True),
        ({"trait": "wits", "below": 0.2}, True),
        ({"hold": "$x muddy"}, False),
        ({"holds": "$x muddy", "abov": 0.2}, False),
        ({"one_of": ["jem"]}, False),
    ],
)
def test_the_schema_knows_the_clauses(clause, is_valid):
    story = village(rule("a", [clause], "jem late", unless=[clause]), weighing="evidence")
    assert Draft7Validator(scenario_schema()).is_valid(story) == is_valid


@pytest.mark.parametrize(
    ("more", "is_valid"),
    [
        ({}, True),
        ({"whim": 0, "casting": {"a": "jem"}, "behaviours": [{"talk": {"chance": 1}}]}, True),
        ({"actions": [{"id": "a", "upon": {"heard": "$c", "from": "$x"}, "per": []}]}, True),
        ({"actions": [{"id": "a", "if": [{"tick": {"min": 1}}, {"chance": 0.5}]}]}, True),
        ({"actions": [{"id": "a", "do": [{"commit": {"holdings": [{"claim": "$c"}]}}]}]}, True),
        ({"script": [{"at": 1, "if": {"type": "arc", "id": "a"}, "set_environment": {}}]}, True),
        ({"actions": [{"id": "a", "upon": {"hears": "$c"}}]}, False),
        ({"actions": [{"id": "a", "do": [{"tell": {"claim": "$c"}}]}]}, False),
        ({"goals": [{"id": "a", "wants": "$c"}]}, False),
        ({"arcs": [{"id": "a", "steps": [{"event": "a", "lie": True}]}]}, False),
        ({"things": {"a": {"notice": 2}}}, False),
    ],
)
def test_the_schema_knows_motives(more, is_valid):
    story = yaml.safe_load(PLANTED.read_bytes()) | more
    assert Draft7Validator(scenario_schema()).is_valid(story) == is_valid


async def test_a_proof_and_its_grounds_arrive_as_described():
    api = openapi()
    reply = api["paths"]["/v1/why"]["post"]["responses"]["200"]["content"]["application/json"]
    described = Draft202012Validator({**reply["schema"], "components": api["components"]})
    async with hosted(yaml.safe_load(CHALICE.read_text("utf-8"))) as host:
        await host.call("advance", {"ticks": 2})
        why = await host.call("why", {"holder": "pike", "claim": "jem suspect"})
        await host.call("update", {"character": "pike", "traits": {"wits": 0.1}})
        dulled = await host.call("holds", {"holder": "pike", "claim": "chalice stolen-by jem"})
    described.validate(why)
    lie = why["chain"][0]["premises"][1]["chain"][0]
    assert (lie["speaker"], lie["lie"], dulled["holds"]) == ("edgar", True, False)
    assert [(it["rule"], it["weight"]) for it in why["grounds"]] == [("boots", 0.7)]
    lie["lie"] = "perhaps"
    assert not described.is_valid(why)
