"""The core pages of the manual: their examples run, and their tables agree with the product."""

import inspect
import json
import re
import runpy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from millbrook import each, plain, village
from support import ROOT, blocks, doc

import evenfall
from evenfall.actors.definition.actions import ActionEntry, ReasonEntry
from evenfall.actors.definition.behaviours import BEHAVIOURS
from evenfall.actors.definition.clauses import IN_THE_MIND, Clause
from evenfall.actors.definition.goals import GoalEntry
from evenfall.actors.definition.rules import RuleEntry
from evenfall.actors.definition.shapes import SHAPES, ArcEntry
from evenfall.actors.operations import declare as cast
from evenfall.actors.rules.conditions import Condition
from evenfall.actors.state.curves import Curve
from evenfall.actors.values.convert import input_fields

DOCS = ROOT / "docs"
PAGES = sorted(page.stem for page in DOCS.glob("*.md"))


def text_of(page):
    return doc(f"{page}.md")


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Save the blocks of a page that begin with a file's name, and give the rest as a script."""
    monkeypatch.chdir(tmp_path)

    def unpack(page):
        script = ""
        for block in re.findall(r"```(?:yaml|python)\n(.*?)```", text_of(page), re.DOTALL):
            if named := re.match(r"# (\w+\.\w+)\n", block):
                with Path(named[1]).open("a", encoding="utf-8") as file:
                    file.write(block)
            else:
                script += block
        return script

    return unpack


@pytest.mark.parametrize(
    "page", ["concepts", "conversation", "scenarios", "python", "reasoning", "recall"]
)
def test_the_examples_print_what_their_comments_say(unpack, capsys, page):
    script = unpack(page)
    exec(script, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", script)


@pytest.mark.parametrize(
    ("page", "name"), [("scenarios", "orchard"), ("hooks", "ferry"), ("reasoning", "boots")]
)
def test_the_example_stories_meet_their_expectations(unpack, page, name):
    unpack(page)
    with evenfall.run(f"{name}.yaml") as result:
        assert result.expectations
        assert [it for it in result.expectations if not it.passed] == result.skipped == []


async def test_the_prompt_that_is_shown_is_the_one_that_the_example_gets(unpack):
    unpack("conversation")
    (shown,), line = blocks(text_of("conversation"), "text"), "What do you keep downstairs?"
    async with evenfall.open_world("inn.yaml") as world:
        await world.say("player", "greta", line)
        assert (await world.prompt("greta", line, to="player")).text.split() == shown.split()


async def test_the_example_curves_bury_forget_and_dim(unpack):
    unpack("hooks")
    async with evenfall.open_world("ferry.yaml") as world:
        await world.memory_commit("lena", "episodic", "Home", tags=["family"])
        await world.memory_commit("lena", "episodic", "Gulls")
        await world.advance()
        await world.adjust("lena", "leak", salience=0.1)
        await world.adjust("otto", "leak", confidence=0.05)
        await world.advance()
        assert (await world.holds("lena", "leak")).holds_as == "withheld"
        assert (await world.holds("otto", "leak")).holds_as == "none"
        assert each(await world.memory_list("lena"), "salience") == pytest.approx([0.5, 0.405])


async def test_the_embeddings_ranker_finds_a_memory_that_shares_no_word_with_the_query(unpack):
    topics = [{"boat", "ferry", "hull"}, {"bread", "supper"}, {"rain", "storm"}]
    encoded = []

    def encode(text):
        encoded.append(text)
        return [len(topic.intersection(text.split())) for topic in topics]

    unpack("hooks")
    hooks = evenfall.Hooks()
    runpy.run_path("by_meaning.py")["rank_by_meaning"](hooks, encode)
    async with village(hooks=hooks) as world:
        for content in ("bread for supper", "storm over the ferry", "the hull creaked", "hm"):
            await world.memory_commit("ada", "episodic", content)
        for _ in range(2):
            found = await world.recall("ada", "boat", ranker="meaning", limit=2)
            assert each(found, "content") == ["the hull creaked", "storm over the ferry"]
    assert len(encoded) == 5


@pytest.fixture
def model(monkeypatch):
    """A stand-in for a language model, which answers only when two requests are waiting."""
    prompts, both = [], threading.Barrier(2, timeout=120)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompts.append(prompt := "\n".join(it["content"] for it in request["messages"]))
            both.wait()
            line = "Man the pumps!" if "leaking" in prompt else "Lovely day."
            self.send_response(500 if "Lovely" in prompt and "leaking" not in prompt else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": line}}]}).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/chat/completions", prompts
        server.shutdown()


def test_the_language_model_example_asks_side_by_side_and_outlives_a_failure(unpack, model):
    unpack("hooks")
    url, prompts = model
    with evenfall.run("talkers.yaml", settings={"params.url": url, "hook_timeout": 300}) as result:
        said = sorted(each(result.events(), "tick", "source_entity", "content"))
        assert said == [
            (1, "lena", "Man the pumps!"),
            (1, "otto", "Lovely day."),
            (2, "lena", "Man the pumps!"),
        ]
        assert each(result.skipped, "tick", "character") == [(2, "otto")]
    ottos = [prompt for prompt in prompts if prompt.startswith('You are "Otto"')]
    assert ["Man the pumps!" in prompt for prompt in ottos] == [False, True]


def test_the_model_that_picks_from_the_menu_can_pick_nothing_else(unpack):
    unpack("hooks")
    Path("my_model.py").write_text(
        "async def complete(prompt):\n"
        "    return '2' if '2. Lena shoves Otto.' in prompt else 'I sink the ferry.'\n",
        "utf-8",
    )
    with evenfall.run("menu.yaml") as result:
        assert each(result.events(), "content") == ["Lena shoves Otto."]


async def test_the_table_of_appraisals_has_the_weights_in_use(world):
    rows = re.findall(r"\| `(\w+)` \| \S+ to 1 \| `(\w)` \| (\S+) \|", text_of("concepts"))
    assert len(rows) == 8
    for name, dimension, weight in rows:
        for relevance, scale in ((0, 0.5), (-1, 1)):
            await world.feel("ada", v=0, a=0, d=0)
            felt = await world.feel("ada", appraisal={name: 1, "goal_relevance": relevance})
            assert plain(felt) == dict.fromkeys("vad", 0) | {dimension: float(weight) * scale}


def test_the_page_of_operations_is_up_to_date():
    wanted = runpy.run_path(str(DOCS / "write_operations.py"))["page"]()
    assert text_of("operations") == wanted, "Run `python docs/write_operations.py`."


def test_every_key_of_a_scenario_is_on_its_page():
    entries = (
        cast.ThingEntry,
        cast.CharacterEntry,
        cast.SpaceEntry,
        cast.ConnectionEntry,
        cast.PredicateEntry,
    )
    shapes = [evenfall.Scenario, cast.Trigger, Curve, cast.ThingEntry, *entries]
    shapes += [*BEHAVIOURS.values(), *Condition.TYPES.values()]
    keys = {key for shape in shapes for key, _, _ in input_fields(shape)}
    named = set(re.findall(r"`(\w+)[`:]", text_of("scenarios")))
    assert {*keys, *BEHAVIOURS, *Condition.TYPES} - named == set()


def test_every_key_of_a_rule_is_on_its_page():
    shapes = [RuleEntry, *map(Clause.KINDS.get, IN_THE_MIND)]
    keys = {key for shape in shapes for key, _, _ in input_fields(shape)}
    assert keys - set(re.findall(r"[`{ ](\w+)[`:]", text_of("reasoning"))) == set()


def test_every_key_of_a_goal_an_action_and_an_arc_is_on_its_page():
    shapes = [GoalEntry, ActionEntry, ReasonEntry, ArcEntry]
    shapes += [it for kind, it in Clause.KINDS.items() if kind not in IN_THE_MIND]
    shapes += [it for kinds in SHAPES.values() for it in kinds.values()]
    keys = {key for shape in shapes for key, _, _ in input_fields(shape)}
    named = re.findall(r"[`{ ](\w+)[`:]", text_of("motives") + text_of("plots"))
    assert keys - set(named) == set()


@pytest.mark.parametrize("owner", [evenfall.Hooks, evenfall.Me, evenfall.Now])
def test_every_hook_and_all_that_it_is_given_is_on_its_page(owner):
    named = set(re.findall(r"`(\w+)[`(]", text_of("hooks")))
    assert {name for name in dir(owner) if name[0] != "_"} - named == set()


def test_every_public_name_is_in_the_manual():
    named = re.findall(r"`(\w+)`", text_of("python"))
    named += re.findall(r"^### (\w+)", text_of("operations"), re.MULTILINE)
    assert set(evenfall.__all__) - set(named) == set()


@pytest.mark.parametrize("name", ["run", "open_world", "read_world", "load_scenario"])
def test_the_signatures_are_the_real_ones(name):
    real = inspect.signature(getattr(evenfall, name)).parameters.values()
    bare = inspect.Signature([it.replace(annotation=it.empty) for it in real])
    assert f"`{name}{bare}`".replace("'", '"') in text_of("python")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?:([\w-]+)\.md)?(?:#([\w-]+))?\)", text_of(page)):
        anchors = {""}
        prose = re.sub(r"```.*?```", "", text_of(target or page), flags=re.DOTALL)
        for heading in re.findall(r"^#+ (.*)", prose, re.MULTILINE):
            slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            anchors.add(f"{slug}-1" if slug in anchors else slug)
        assert anchor in anchors, f"{target}#{anchor}"
