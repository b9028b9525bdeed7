"""One story, as different people and editors save it."""

import json
import re
import unicodedata

import pytest
import yaml
from trials import MILL

import evenfall

STORY = MILL.read_text(encoding="utf-8")
DATA = yaml.safe_load(STORY) | {"start": "2031-05-01T06:00:00Z"}
KEYS = "default_trust|known_by|half_life|one_shot|target_phase|memory_commit|traversal_time"


def digest(scenario):
    with evenfall.run(scenario) as result:
        return result.status().digest


@pytest.fixture(scope="module")
def clean():
    return digest(MILL)


def keys(spell):
    return re.sub(rf"\b({KEYS}|characters|script|holder)(?=:)", lambda key: spell(key[0]), STORY)


VARIANTS = {
    "bom.yaml": STORY.encode("utf-8-sig"),
    "utf-16-le.yaml": f"\ufeff{STORY}".replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be.yaml": f"\ufeff{STORY}".encode("utf-16-be"),
    "utf-16-unmarked.yaml": STORY.encode("utf-16-le"),
    "crlf.yaml": STORY.replace("\n", "\r\n"),
    "cr.yaml": STORY.replace("\n", "\r"),
    "no-last-newline.yml": STORY.rstrip(),
    "trailing-spaces.yaml": STORY.replace("\n", "  \n"),
    "comments.yaml": STORY.replace("\n", " # 1 note\n"),
    "markers.yaml": f"%YAML 1.1\n---\n{STORY}...\n",
    "last-marker.yaml": f"{STORY}---\n",
    "decomposed.yaml": unicodedata.normalize("NFD", STORY),
    "half-decomposed.yaml": STORY.replace("zoé", "zoe\u0301", 3),
    "empty-keys.yaml": STORY.replace("    name: Bram\n", "    name: Bram\n    access:\n")
    .replace("{name: The Yard}", "{name: The Yard, capacity: , type: ~}")
    .replace("hook_timeout: 60", "hooks:"),
    "upper-keys.yaml": keys(str.upper),
    "camel-keys.yaml": keys(lambda key: key.title().replace("_", "")),
    "kebab-keys.yaml": keys(lambda key: key.replace("_", "-")),
    "upper-values.yaml": re.sub(
        r"\b(secret|secondary|exponential|episodic|never|true)\b", lambda m: m[0].upper(), STORY
    ),
    "wide-claims.yaml": STORY.replace("key in loft", "key   in \t loft"),
    "spaces-round-colons.yaml": re.sub(r"(?<=\w): ", " :   ", STORY),
    "whole-floats.yaml": STORY.replace("at: 2", "at: 2.0").replace("count: 2", "count: 2.0"),
    "merged.yaml": STORY.replace("{type: secondary,", "{<<: &out {space: yard}, type: secondary,")
    .replace("space: yard, count", "count")
    .replace("{type: user, space: yard}", "{<<: *out, type: user}"),
    "tagged.yaml": STORY.replace("start: 2031", "start: !!timestamp 2031")
    .replace("ticks: 8", "ticks: !!int '8'")
    .replace("hook_timeout: 60", "hooks: !!null ''")
    .replace("[key, sack, wheel]", "!!set {key, sack, wheel}")
    .replace("{type: user,", "{!!merge <<: {type: user},"),
    "canonical.yaml": yaml.safe_dump(yaml.safe_load(STORY), sort_keys=False, canonical=True),
    "dumped.yaml": yaml.safe_dump(DATA, sort_keys=False),
    "compact.json": json.dumps(DATA, separators=(",", ":")),
    "tabs.json": "\t" + json.dumps(DATA, indent="\t", ensure_ascii=False),
    "utf-16.json": json.dumps(DATA, indent=2).encode("utf-16"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_it_gives_the_clean_files_digest(name, clean, tmp_path):
    content = VARIANTS[name]
    assert content != STORY
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert digest(tmp_path / name) == clean


def test_a_mapping_gives_the_files_digest(clean):
    assert digest(yaml.safe_load(STORY)) == clean


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
def test_an_old_windows_encoding_names_its_first_odd_line(bom, tmp_path):
    (tmp_path / "mill.yaml").write_bytes(bom + STORY.encode("cp1252"))
    line = STORY[: STORY.index("é")].count("\n") + 1
    with pytest.raises(evenfall.InvalidError, match=rf"mill.yaml:{line}: .*Save the file as UTF-8"):
        evenfall.load_scenario(tmp_path / "mill.yaml")


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_keeps_every_character_of_its_text(ensure_ascii, encoding, tmp_path):
    params = {
        "line": 'a 🌒 \x7f \x85 \u2028 \\ud83c\\udf12 / \t "0451" #1',
        "none": None,
        "n": 1e21,
    }
    text = json.dumps({"characters": ["ann"], "params": params}, ensure_ascii=ensure_ascii)
    (tmp_path / "tale.json").write_text(text, encoding=encoding)
    assert evenfall.load_scenario(tmp_path / "tale.json").params == params


def test_json_has_lines_too_and_its_null_is_never_text(tmp_path):
    beat = '{"at": 1, "set_phase": {"phase": null}}'
    (tmp_path / "tale.json").write_text(f'{{"characters": ["ann"],\n"script": [\n{beat}]}}')
    with pytest.raises(evenfall.InvalidError, match=r"tale.json:3: .*phase is required"):
        evenfall.load_scenario(tmp_path / "tale.json")


def test_scalars_stay_text_where_text_is_wanted(tmp_path):
    text = "name: 1:30\nphase: no\ncharacters: {007, on}\nparams: {pin: 0451, n: 2}\n"
    (tmp_path / "tale.yaml").write_text(text)
    tale = evenfall.load_scenario(tmp_path / "tale.yaml")
    assert (tale.name, tale.phase, list(tale.characters)) == ("1:30", "no", ["007", "on"])
    assert tale.params == {"pin": "0451", "n": 2}
