"""Commands that are shown to be copied."""

import shlex
import subprocess

import pytest
from support import program

from evenfall.scenarios.shared.shell_quote import command_line, for_posix, for_windows

WORDS = ["a b", "a\\b", "a\\\\b", "a\\", "it's", '"$x"', "[a, b]", ""]


@pytest.mark.parametrize("word", WORDS)
def test_a_command_to_copy_keeps_its_words(word, posix_quotes):
    assert shlex.split(command_line("run", word)) == ["evenfall", "run", word]


def test_a_real_shell_reads_each_word_as_it_was():
    words = [*WORDS, "a\\\nb", "a\\\\", "`x`", "*"]
    script = "printf '%s\\0' " + " ".join(map(for_posix, words))
    printed = subprocess.check_output([program("sh", "dash"), "-c", script], text=True)
    assert printed.split("\0")[:-1] == words


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        (r"C:\My Tales\inn.yaml", r'"C:\My Tales\inn.yaml"'),
        (r"\\studio\tales\inn.yaml", r'"\\studio\tales\inn.yaml"'),
        ("My Tales\\", r'"My Tales\\"'),
        ('name="Help!"', '"name=""Help!"""'),
        (r"a\"b", r'"a\\""b"'),
        ("Bo's $5", "'Bo''s $5'"),
    ],
)
def test_windows_gets_double_quotes_unless_powershell_would_expand_the_word(word, shown):
    assert for_windows(word) == shown
