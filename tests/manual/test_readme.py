import re
import shlex
from pathlib import Path

from support import ROOT, blocks

README = (ROOT / "README.md").read_text("utf-8")


def test_the_commands_run_and_print_the_lie_and_its_why(shell):
    (story,) = blocks(README, "yaml")
    Path("alibi.yaml").write_text(story, "utf-8")
    lines = re.findall(r"\bevenfall (\w.*)", "".join(blocks(README, "sh")))
    assert (lines[0], len(lines)) == ("run othello", 5)
    printed = ""
    for line in lines:
        command, *arguments = shlex.split(line)
        # Two seeds cannot judge a rate, so a batch may end either way.
        few = ["--seeds", "2"] if command == "test" else []
        shown = shell(command, *arguments, *few)
        assert shown.status in ((0, 1) if few else (0,)), shown.err
        printed += shown.out
    assert [it in printed for it in blocks(README, "text")] == [True, True]


def test_the_program_prints_what_its_comments_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (program,) = blocks(README, "python")
    exec(program, {})
    assert capsys.readouterr().out.split() == re.findall(r"# (\w+)", program)


def test_every_page_of_the_manual_is_listed():
    pages = {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}
    assert set(re.findall(r"\((docs/[\w-]+\.md)", README)) == pages
