"""The Godot 4 client is not run here, so it is held to the Godot 3 client, which is."""

import pytest
from gdtoolkit.linter import DEFAULT_CONFIG, lint_code
from support import ROOT

RENAMED = {
    "[TYPE_STRING, ": "[TYPE_STRING, TYPE_STRING_NAME, ",
    "TYPE_REAL": "TYPE_FLOAT",
    "Pool": "Packed",
    ".ord_at(": ".unicode_at(",
    ".to_utf8()": ".to_utf8_buffer()",
    'parts.join(",")': '",".join(parts)',
    'parts.join("")': '"".join(parts)',
    "parse_json(": "JSON.parse_string(",
    "pause_mode = PAUSE_MODE_PROCESS": "process_mode = PROCESS_MODE_ALWAYS",
    "OS.get_ticks_msec": "Time.get_ticks_msec",
    "OS.execute(program, all, false)": "OS.create_process(program, all)",
    "File.new()": "FileAccess",
    "TCP_Server": "TCPServer",
    "_lifeline.get_status()": "_lifeline.poll() == OK and _lifeline.get_status()",
    "_socket.get_peer(1)": "_socket",
}
"""What Godot 4 writes differently."""


def source(folder, name="evenfall.gd"):
    return (ROOT / "docs" / "examples" / folder / name).read_text(encoding="utf-8")


def shared_part(text):
    """All but the first comment, and the last two functions, since the WebSocket class is new."""
    return text[text.index("extends Node") : text.index("func _connect_socket")]


def test_it_is_the_godot_3_client_line_for_line():
    expected = shared_part(source("godot3"))
    for old, new in RENAMED.items():
        assert old in expected
        expected = expected.replace(old, new)
    assert shared_part(source("godot4")).splitlines() == expected.splitlines()


@pytest.mark.parametrize("name", ["evenfall.gd", "demo.gd"])
def test_gdtoolkit_parses_it_and_finds_no_fault(name):
    assert lint_code(source("godot4", name), DEFAULT_CONFIG) == []
