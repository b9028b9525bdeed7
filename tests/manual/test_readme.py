import re
import shlex

from support import ROOT, blocks

README = (ROOT / "README.md").read_text("utf-8")


def test_the_chart_is_what_the_first_command_shows(shell):
    (chart,) = blocks(README, "text")
    assert chart in shell("run", "hollow-pines").out


def test_the_commands_run(shell):
    lines = [it for it in "".join(blocks(README, "sh")).splitlines() if it.startswith("evenfall ")]
    assert len(lines) == 3
    for line in lines:
        _, command, *arguments = shlex.split(line)
        # Two seeds cannot judge a rate, so a batch may end either way.
        few = ["--seeds", "2"] if command == "test" else []
        shown = shell(command, *arguments, *few)
        assert shown.status in ((0, 1) if few else (0,)), shown.err


def test_the_program_prints_what_its_comments_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (program,) = blocks(README, "python")
    exec(program, {})
    assert capsys.readouterr().out.split() == re.findall(r"# (\w+)", program)


def test_every_page_of_the_manual_is_listed():
    pages = {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}
    assert set(re.findall(r"\((docs/[\w-]+\.md)", README)) == pages
