"""The two pages, in a browser."""

import re

import pytest
from browser import chromium
from mysteries import CHALICE, PLANTED, ladder
from report_stories import KEY_IN_BOX, KEY_IN_JAR, LAMP_LIT, inn, town

import evenfall
from evenfall.runtime.saved_world import moment_of
from evenfall.scenarios.batch.results import (
    BatchResults,
    Coverage,
    Example,
    ExpectationResult,
    Reach,
    ScenarioResult,
    SeedError,
    SeedResult,
    SkippedBeat,
    UnlearnedFact,
)
from evenfall.scenarios.reports.batch_page import write_batch_report
from evenfall.scenarios.reports.page_budget import Budget
from evenfall.scenarios.reports.scope import scope_of
from evenfall.scenarios.reports.world_data import world_data

MARKUP = "</script><!--<img src=x onerror=alert(1)>\"'&amp;{{7*7}}</title></style>"
WORD = "<img/src=x>\"']"
OVERFLOW = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def browser(window):
    yield window
    assert window.complaints() == []


def page_of(scenario, folder, **options):
    with evenfall.run(scenario) as world:
        evenfall.write_report(world, folder / "page.html", **options)
    return folder / "page.html"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return page_of(inn(), tmp_path_factory.mktemp("inn"))


def at(tick, who="", claim=""):
    return f"#tick={tick}&who={who}&claim={claim.replace(' ', '+')}"


def row(browser, claim):
    return browser.texts(f'#grid tr:has(th[title="{claim}"]) td')


def test_the_grid_judges_each_belief_by_the_canon_of_that_night(browser, page):
    browser.open(page, at(5))
    assert row(browser, KEY_IN_BOX) == ["✗ false", "·", "✗ 0.68", "✗ 0.76", "·"]
    assert row(browser, KEY_IN_JAR) == ["✓ true", "✓ 0.42", "replaced", "replaced", "·"]
    assert row(browser, "ferry runs") == ["✓ true", *["✓ public"] * 4]
    assert "2 false beliefs" in browser.text("#tally")
    browser.click("#later")
    assert [row(browser, claim)[0] for claim in (KEY_IN_BOX, KEY_IN_JAR)] == ["✓ true", "✗ false"]
    browser.click("#only-false")
    assert browser.texts("#grid tbody th") == ["Key is in jar"]


def test_a_suppressed_stretch_is_hatched_and_a_forgotten_curve_ends(browser, page):
    browser.open(page, at(2, "ben", LAMP_LIT))
    hatch, end, cursor = browser.run(
        """const part = (name) => document.querySelector(`#curves [aria-pressed=true] ${name}`);
        return [part(".withheld").style, part(".end").style].map((it) => [it.left, it.width])
          .concat([getComputedStyle(part(".curve")).getPropertyValue("--now")])"""
    )
    left, width, ended, now = (float(it.rstrip("%")) for it in (*hatch, end[0], cursor))
    assert [width, ended, now] == pytest.approx([2 * left, 5 * left, 2 * left], abs=0.05)
    assert "it is suppressed, and out of reach" in browser.text("#verdict")
    assert browser.text("#why .end") == "×"


def test_why_and_the_tree_know_only_what_has_happened_by_that_night(browser, page):
    browser.open(page, at(1, "ben", KEY_IN_BOX))
    assert "comes to hold it on night 5" in browser.text("#verdict")
    assert browser.texts("#tree .who") == ["✓ Ada", "✓ Ben"]
    browser.open(page, at(5, "ben", KEY_IN_BOX))
    assert browser.texts("#tree .on-chain .who") == ["Dee", "✗ Cy", "✗ Ben"]
    assert browser.text(".twist") == "What Dee told Cy on night 4 was a lie."
    assert "Cy told Ben, at confidence 0.68" in browser.text("#history")
    assert "In truth, “key is in jar”" in browser.text("#truth")


@pytest.mark.parametrize("options", [{}, {"who": ["folk-7", "folk-9"], "since": 3, "until": 9}])
def test_the_page_agrees_with_why_for_every_belief_on_every_night(browser, tmp_path, options):
    with evenfall.run(town()) as world:
        evenfall.write_report(world, tmp_path / "page.html", **options)
        shown = browser.open(tmp_path / "page.html").run(
            """return story.cast.flatMap((person) => person.strands.flatMap((strand) =>
              ticks.map((tick, stop) => [
                person.id, story.claims[strand.claim][0], tick,
                standing(strand, stop).confidence ?? null,
                chainOf(strand, stop).map((it) =>
                  [it.holder, it.tick, it.speaker, story.claims[it.claim][0], Boolean(it.twist)]),
              ])))"""
        )
        for who, claim, tick, confidence, chain in shown:
            held = world.holds(who, claim, at=tick)
            assert confidence == (round(held.confidence, 3) if held else None)
            why = world.why(who, claim, at=tick)
            was_held = any(it.change == "learned" for it in why.history)
            assert chain == [
                [it.holder, it.tick, it.speaker, it.claim, bool(it.lie or it.mutated_from)]
                for it in why.chain * was_held
            ]
    assert max(len(chain) for *_, chain in shown) >= 3
    assert any(link[-1] for *_, chain in shown for link in chain)


def test_places_moods_relationships_and_phases_follow_the_slider(browser, page):
    browser.open(page, at(3))
    assert browser.texts(".room h3") == ["the bar2 of 5", "the yard1", "On the way1"]
    assert browser.text(".room.aside .chip") == "Ada to the yard, by night 4"
    assert browser.texts("#people [data-holder=cy] .mood .number")[0] == "−0.80▼"
    assert browser.texts("#people [data-holder=ben] td")[0] == "0.90"
    assert browser.text("#band .current") == "hunt"
    browser.press("]")
    assert browser.texts("#people [data-holder=ben] td")[0] == "0.20▼"
    assert browser.texts("#news li")[:2] == ["Night 4", "lieDee told Cy “key is in box”."]
    assert browser.texts("#milestones p")[1] == (
        "hunt began when word-is-out fired: Cy holds “key is in jar”."
    )
    browser.click("#milestones button")
    assert (browser.text("#now"), len(browser.texts(".to-come"))) == ("Night 0", 1)


def test_the_keyboard_is_enough(browser, page):
    browser.open(page, at(8, "ada", KEY_IN_JAR))

    def tab_to(selector):
        for _ in range(20):
            browser.press("Tab")
            if browser.run("return document.activeElement.matches(arguments[0])", selector):
                return
        pytest.fail(f"Tab never reached {selector}")

    tab_to("#slider")
    browser.press("Home", "Right", "Right")
    assert browser.text("#now") == "Night 2"
    tab_to("[role=gridcell]")
    browser.press("Right", "Down", "]")
    assert browser.texts("#why > .label, #why h2")[:2] == ["Why · Ben · night 3", "“Key is in box”"]
    label = browser.run("return document.activeElement.ariaLabel")
    assert label == "Ben, key is in box: does not hold it"
    tab_to("#tree button")
    browser.press("Enter")
    assert browser.text("#why > p.label") == "Why · Ada · night 3"


def test_the_page_is_light_or_dark_and_fits_a_phone(browser, page):
    paper = "return getComputedStyle(document.body).backgroundColor"
    light = browser.open(page, width=360).run(paper)
    assert browser.run(OVERFLOW) == 0
    assert browser.open(page, scheme="dark").run(paper) != light
    browser.click("#theme")
    assert browser.run(paper) == light


def test_markup_in_a_story_stays_text(browser, tmp_path):
    claim = f"{WORD} says {MARKUP}"
    scenario = {
        "name": MARKUP,
        "timescale": MARKUP,
        "ticks": 2,
        "environment": {"weather": MARKUP},
        "spaces": {"constructor": {"name": f"room {MARKUP}"}},
        "characters": {WORD: {"name": MARKUP, "space": "constructor"}, "__proto__": {}},
        "predicates": {"says": {"object": "value"}},
        "facts": [{"claim": claim, "known_by": [WORD]}],
        "relationships": [{"character": "__proto__", "toward": WORD, "type": MARKUP}],
        "triggers": [
            {
                "id": WORD,
                "condition": {"type": "holds", "holder": "__proto__", "claim": claim},
                "target_phase": MARKUP,
            }
        ],
        "script": [
            {"at": 1, "tell": {"speaker": WORD, "to": "__proto__", "claim": claim}},
            {"at": 2, "commit": {"event": {"title": f"scene {MARKUP}", "participants": [WORD]}}},
        ],
    }
    browser.open(page_of(scenario, tmp_path), width=360)
    browser.click("[role=gridcell]")
    browser.press("Right", "Left", "[", "]")
    assert browser.run("return document.title") == f"{MARKUP} · Evenfall"
    for part in ("h1", "#band", "#grid", "#why", "#tree", "#curves", "#rooms", "#news", "#people"):
        assert MARKUP in browser.text(part), part
    assert browser.text("#milestones").count(MARKUP) == 5
    assert (browser.texts("img"), len(browser.texts("script"))) == ([], 2)
    assert browser.run(OVERFLOW) == 0


@pytest.mark.parametrize("name", ["cafe", "hollow-pines", "manor"])
def test_every_cell_of_a_bundled_story_can_be_explained_on_every_tick(browser, tmp_path, name):
    verdicts = browser.open(page_of(name, tmp_path)).run(
        """return ticks.flatMap((_, stop) => story.cast.flatMap(({id}) =>
          story.rows.map((_, claim) => {
            Object.assign(view, {stop, who: id, claim});
            paintWhy();
            return byId("why").textContent;
          })))"""
    )
    assert any("at confidence" in text for text in verdicts)
    assert not [text for text in verdicts if re.search("undefined|NaN|null|object Object", text)]


def test_a_public_fact_is_not_known_before_one_exists_or_against_a_belief(browser, tmp_path):
    newcomer = [{"at": 1, "ensure": {"characters": ["eve"]}}]
    doubter = [{"holder": "ben", "claim": "not ferry runs"}]
    browser.open(page_of(inn(ticks=1, script=newcomer, holdings=doubter), tmp_path), at(0))
    assert row(browser, "ferry runs")[1:] == ["✓ public", "·", "✓ public", "✓ public", "·"]
    browser.press("]")
    assert row(browser, "ferry runs")[-1] == "✓ public"


def test_a_world_in_which_nothing_has_happened_still_has_a_page(browser, tmp_path):
    browser.open(page_of({"characters": ["ada"], "ticks": 0}, tmp_path))
    browser.click("#later")
    assert "Nobody holds anything" in browser.text("#tally")
    assert browser.text("#now") == "Tick 0"


def test_a_crowded_page_shows_a_part_at_a_time_and_can_be_searched(browser, tmp_path):
    browser.open(page_of(town(people=60, things=60, ticks=2), tmp_path))
    assert "40 of the 60 characters" in browser.text("#left-out")
    assert len(browser.texts("#grid tbody tr")) == 20
    browser.click("#grid-more button")
    assert len(browser.texts("#grid tbody tr")) == 40
    browser.click("#search")
    browser.press(*"thing59 well")
    assert browser.texts("#grid tbody th") == ["Thing59 in well"]


def result(held, runs=20, name="Inn", **settings):
    example = Example(0, f"evenfall run {name}", 3, f"wanted {name}", "got", "why")
    failing = range(held, runs)
    hunts = ExpectationResult(f"{name} hunts", "inn.yaml:9", (0.4, 0.9), runs, failing, example)
    return ScenarioResult(
        name, name, settings, "night", 9, runs, [SeedResult(seed) for seed in range(runs)],
        [hunts],
        coverage=Coverage(
            runs,
            [Reach(f"{name} rings", {}, 0)],
            [Reach("calm", {0: runs}, runs), Reach(f"{name} hunt", {2: held - 1, 7: 1}, held)],
            [SkippedBeat("inn.yaml:4", 3, "tell", 2, 5, f"{name} forgot")],
            [UnlearnedFact("stash", f"key in {name}", ["ada"])],
        ),
    )  # fmt: skip


def batch_page(browser, folder, *results, **options):
    write_batch_report(BatchResults(results, **options), folder / "batch.html")
    return browser.open(folder / "batch.html")


def test_a_batch_shows_each_rate_against_its_bounds_and_what_never_happened(browser, tmp_path):
    batch_page(browser, tmp_path, result(5))
    assert browser.text("#outcome").startswith("✗ Failed 0 of 1 expectation met.")
    assert browser.text(".rate .figures") == "25% 5 of 20 11.2% to 46.9%"
    lefts = "return [...document.querySelectorAll('.ruler i')].map(it => parseFloat(it.style.left))"
    assert browser.run(lefts) == [40, 11.19, 25]
    assert "too few seeds to tell" in browser.text(".rate:not(.axis)")
    assert "replay: evenfall run Inn" in browser.text(".rate pre")
    assert "night 2 to 7, median 2" in browser.text(".phases")
    titles = "return [...document.querySelectorAll('.bars [title]')].map(it => it.title)"
    assert browser.run(titles) == ["night 0: 20 runs", "night 2: 4 runs", "night 7: 1 run"]
    assert browser.texts(".gaps .label") == ["trigger", "beat", "fact"]


def test_a_grid_of_sweeps_has_a_line_for_each_value_of_the_lesser_key(browser, tmp_path):
    grid = [
        result(2 * nerve + trust, trust=trust, nerve=nerve)
        for trust in (1, 2)
        for nerve in (8, 2, 4)
    ]
    batch_page(browser, tmp_path, *grid)
    assert browser.texts(".chart figcaption") == ["Inn hunts", "The phase “Inn hunt” is reached"]
    assert browser.texts(".chart:first-child .keys li") == ["trust=1", "trust=2"]
    assert browser.texts(".chart:first-child .series-0 .point title") == [
        "nerve=2, trust=1: 25% (11.2% to 46.9%), failed",
        "nerve=4, trust=1: 45% (25.8% to 65.8%)",
        "nerve=8, trust=1: 85% (64% to 94.8%)",
    ]
    assert len(browser.texts("details")) == 6


def test_a_reload_keeps_the_theme_of_a_batch(browser, tmp_path):
    paper = "return getComputedStyle(document.body).backgroundColor"
    light = batch_page(browser, tmp_path, result(5)).run(paper)
    browser.click("#theme")
    browser.reload()
    assert browser.run(paper) != light


def test_markup_in_a_batch_stays_text_and_errors_are_shown(browser, tmp_path):
    broken = ScenarioResult("broken", "broken.yaml", {}, errors=[SeedError(None, MARKUP)])
    swept = [result(9, name=MARKUP, **{MARKUP: value, "x": MARKUP}) for value in (MARKUP, [1, 2])]
    batch_page(browser, tmp_path, *swept, broken, interrupted=True)
    assert browser.text("#outcome").startswith("✗ Interrupted")
    for part in (".contents", ".charts", ".errors", "details:last-child .gaps"):
        assert MARKUP in browser.text(part), part
    assert (browser.texts("img"), len(browser.texts("script"))) == ([], 1)
    browser.resize(360, 700)
    browser.click("summary")
    assert browser.run(OVERFLOW) == 0


def test_a_conclusion_opens_into_its_proof_down_to_the_lie(browser, tmp_path):
    browser.open(page_of(CHALICE, tmp_path))
    assert browser.texts("#proof .way") == [
        "Pike told Bea · day 2",
        "Pike concluded it by the rule “no-alibi” · day 2",
        "Pike concluded it by the rule “boots” · day 2",
        "Pike witnessed it · day 1",
        "Edgar told Pike · day 2 a lie",
    ]
    assert any("inferred · day 2 · replaced" in it for it in browser.texts("#tree .leaf.over"))


def test_a_vast_proof_is_drawn_as_it_is_opened(browser, tmp_path):
    story = ladder(30)
    story["rules"][-2]["id"] = WORD
    browser.open(page_of(story, tmp_path))
    browser.run("select('pike', story.claims.findIndex(([text]) => text === 'jem a30'))")
    drawn = len(browser.texts("#proof li"))
    assert 40 <= drawn < 100
    assert WORD in browser.texts("#proof .way")[0]
    browser.run("""
        const shut = document.querySelector('#proof details:not([open])');
        shut.open = true;
        shut.dispatchEvent(new Event('toggle'));
    """)
    assert len(browser.texts("#proof li")) == drawn + 2


def test_proofs_that_do_not_fit_are_owned_up_to():
    with evenfall.run(ladder(10)) as world:
        data = world_data(scope_of(moment_of(world), (), 0, None), Budget(premises=6))
    assert sum(premises is not None for _, _, premises in data["proofs"]) == 3
    assert "17 proofs" in data["leftOut"][-1]


def test_a_deed_opens_down_to_the_lie_beneath_it(browser, tmp_path, shell):
    shell("run", PLANTED, "--report", tmp_path / "planted.html")
    browser.open(tmp_path / "planted.html")
    assert [("rests on a lie" in it) for it in browser.texts("#actions > li")] == [1, 0, 0, 0]
    assert browser.texts("#actions .proof") == []
    browser.click("#arcs button")
    opened = browser.text("#actions .below")
    assert "+2.00 He wants the case closed" in opened
    assert "Pike found evidence of it on noticing the boots" in opened
    assert "Edgar told Pike · day 2 a lie" in opened
    browser.click("#earlier")
    browser.click("#earlier")
    assert browser.texts("#arcs li") == []
