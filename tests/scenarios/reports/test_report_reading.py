"""Finding one's way round a world's page, in Chromium and in Firefox."""

import shlex

import pytest
from browser import chromium
from firefox import firefox
from report_stories import inn
from support import until

import evenfall

PHASE = "the long night before the ferry is found"
LINE = "<b>Mind</b> the step."
OVERFLOW = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module", params=[chromium, firefox])
def window(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def browser(window):
    yield window
    assert window.complaints() == []


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, story = tmp_path_factory.mktemp("pages"), inn(ticks=130)
    story["script"] += [
        {"at": 5, "set_phase": {"phase": PHASE}},
        {"at": 6, "set_phase": {"phase": "after"}},
        {"at": 5, "say": {"speaker": "ben", "to": "cy", "text": LINE}},
        {"at": 5, "emit": {"type": "toll", "target_entity": "cy", "payload": {"coins": LINE}}},
    ]
    for name, it in {"inn": story, "river": "river-crossing", "othello": "othello"}.items():
        with evenfall.run(it, seed=0) as world:
            evenfall.write_report(world, folder / f"{name}.html")
    return folder


def choose(browser, who):
    browser.run(
        "byId('only').value = arguments[0]; byId('only').dispatchEvent(new Event('change'))", who
    )


def test_a_memory_has_its_words_its_change_and_its_loss(browser, pages):
    def memory(name):
        return browser.text(f"[data-memory={name}]")

    browser.open(pages / "river.html", "#tick=4&open=memory+the-blame", width=360)
    assert "Not to be trusted" in memory("the-stranger")
    assert "forgotten" not in memory("the-blame")
    browser.press("]", "]", "]")
    assert "day 7Forgotten: the miller owns up to cutting the rope" in memory("the-blame")
    assert "out of reach" in memory("the-ford")
    browser.click("#memory-search")
    browser.press(*"song")
    assert browser.texts("#memories .words") == [
        "The stranger is called Tam, and crosses free for life."
    ]
    browser.click("#memories summary")
    made, reworded = until(lambda: browser.texts(".versions li"))
    assert made.startswith("day 1Made: “A stranger tried to pay")
    assert reworded.startswith("day 5Reworded") and "From: “The rope parts" in reworded
    assert browser.run(OVERFLOW) == 0


def test_in_othello_clicks_lead_from_the_deed_to_the_lie_of_iago(browser, pages):
    browser.open(pages / "othello.html", width=360)
    browser.click("#arcs button")
    assert browser.text("#which-action :checked") == "kill"
    ways = browser.texts("#actions [open] .way")
    assert any(it.startswith("Iago told Othello") and it.endswith("a lie") for it in ways)
    assert browser.texts("#people [data-holder=othello] .moves button")
    assert browser.run(OVERFLOW) == 0


def test_one_character_can_be_followed_through_the_whole_page(browser, pages):
    browser.open(pages / "inn.html", "#tick=5")
    assert f"sayBen to Cy: “{LINE}”" in browser.texts("#news li")
    assert browser.texts(".payload *") == ["coins", LINE]
    assert browser.texts(".moves li")[0].startswith("night 3 valence −0.80Set by feel")
    choose(browser, "dee")
    assert browser.texts("#grid .person, #why > p.label")[0] == "Dee"
    assert [it for it in browser.texts("#news .line") if not it.startswith("phase")] == [
        "lieDee told Cy “key is in box”."
    ]
    assert browser.texts("#memories .words") == []
    choose(browser, "cy")
    assert browser.texts("#people h3, #curves h3") == ["Cy", "Cy"]
    browser.click("#news .plain")
    assert browser.texts("#why > p.label") == ["Why · Ben · night 5"]


def test_a_reload_keeps_the_place_the_theme_and_the_filters_even_during_play(browser, pages):
    state = """return [byId("only").value, byId("search").value, byId("only-false").checked,
      getComputedStyle(document.body).backgroundColor, view.who, view.claim]"""
    fresh = browser.open(pages / "inn.html", "#tick=0").run(state)
    choose(browser, "cy")
    for control in ("#theme", "#only-false", "#search"):
        browser.click(control)
    browser.press(*"key")
    chosen = browser.run(state)
    assert all(now != then for now, then in zip(chosen[:4], fresh, strict=False))
    browser.click("#play")
    until(lambda: browser.run("return view.stop") > 5)
    browser.reload()
    assert browser.run("return view.stop") >= 5
    assert browser.run(state) == chosen


def test_back_leaves_the_tick_and_tab_leaves_the_page_where_it_is(browser, pages):
    browser.open(pages / "inn.html", "#tick=2")
    browser.click("nav a[href='#happened']")
    browser.press("]", "]")
    browser.run("byId('earlier').focus({preventScroll: true})")
    scrolled = browser.run("return scrollY")
    browser.press("Tab", "Tab", "Tab", "Tab")
    assert browser.run("return [document.activeElement.id, scrollY]") == ["only", scrolled]
    assert scrolled > 0
    browser.back()
    until(lambda: browser.run("return scrollY === 0 && location.hash.startsWith('#tick=4&')"))
    assert browser.text("#now") == "Night 4"
    browser.run("location.hash = 'tick=7'")
    until(lambda: browser.text("#now") == "Night 7")


def test_no_name_of_a_phase_is_cut_on_a_phone(browser, pages):
    browser.open(pages / "inn.html", "#tick=5", width=360)
    assert browser.text("#about-now").endswith(PHASE)
    cut = """return [...document.querySelectorAll("#about-now, #band span:not(.narrow)")]
      .map((it) => [it.textContent.slice(-5), it.scrollWidth > it.clientWidth])"""
    assert browser.run(cut) == [["found", False], ["after", False]]
    assert browser.run(OVERFLOW) == 0


def test_the_page_names_its_settings_and_a_command_that_plays_it_again(browser, shell, tmp_path):
    shell("run", "river-crossing", "--set", "name=<i>A b", "--ticks", 3, "--report", "a.html")
    browser.open(tmp_path / "a.html")
    assert browser.texts("#settings code") == ["name=<i>A b"]
    shell(*shlex.split(browser.text("#replay code"))[1:], "--report", "b.html")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
