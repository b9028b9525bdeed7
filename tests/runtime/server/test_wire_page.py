"""docs/wire.md says what the service does."""

import json
import re
import shlex

from support import ROOT, cli, doc
from wiring import TOKEN, hosted

from evenfall.actors.operations.table import OPERATIONS
from evenfall.actors.tick.notices import KINDS
from evenfall.runtime.server.openapi import openapi
from evenfall.runtime.server.wire import METHODS, STATUS

PAGE = doc("wire.md")
EXAMPLES = ROOT / "docs" / "examples"


def fits(shown, real):
    return re.fullmatch(".*".join(map(re.escape, shown.split("…"))), real.strip())


def test_the_conversation_shown_is_the_one_that_happens():
    arguments = re.search(r"^\$ evenfall (.*--stdio)$", PAGE, re.M)[1].split()
    sent, shown = (re.findall(f"^{arrow} (.*)$", PAGE, re.M) for arrow in ("-->", "<--"))
    real = cli(*arguments, cwd=EXAMPLES, input="\n".join(sent)).stdout.splitlines()
    assert len(real) == len(shown) > 0
    for each in shown:
        assert any(fits(each, line) for line in real), (each, real)


async def test_the_requests_shown_get_the_answers_shown():
    shown = re.findall(r"^\$ curl (.*)\n(.*)$", PAGE, re.M)
    assert shown
    async with hosted(EXAMPLES / "tavern.yaml") as host:
        for command, answer in shown:
            url, _, header, _, body = shlex.split(command)
            assert header == f"Authorization: Bearer {TOKEN}"
            response = await host.post(url.rpartition("/")[2], content=body)
            assert response.json() == json.loads(answer)


def test_every_route_and_kind_is_on_the_page():
    routes = [path for path, verbs in openapi()["paths"].items() if "get" in verbs]
    words = [f"`GET {it}`" for it in routes]
    words += [f"`{it}`" for it in (*KINDS, *STATUS, *METHODS.keys() - OPERATIONS.keys())]
    assert [word for word in words if word not in PAGE] == []
