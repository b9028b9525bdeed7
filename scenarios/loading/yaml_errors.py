"""YAML's complaints, in a writer's terms."""

import json
import re

import yaml

from ...actors.values.errors import InvalidError, quoted

ODD_SPACE = "there is a no-break or wide space here, which YAML takes for a letter. Retype it."
IF_TEXT = "If it is text, put it in quotes."
_ODD = "[\xa0\u2000-\u200b\u202f\u3000]"
_QUOTE = "Put the whole text in quotes."
_ANCHOR = re.compile(r"[&*][^\s*,\[\]{}]+(?![^\s,\]}])")
"""YAML allows nearly any name for an anchor, but the parser does not. `*sigh*` is meant as text."""
_BY_LINE = (
    (r"[ -]*\t", "YAML is indented with spaces, and this line has a tab."),
    (r"\s*```", "``` is Markdown, and no part of a scenario. Remove this line."),
    (r"<{7} |={7}$|>{7} ", "this is left from a merge conflict. Keep one side."),
    (rf"[ -]*([\w-]+:)?{_ODD}", ODD_SPACE),
    (r"[ -]*[\w-]+：", "the colon after this key is a wide one. Type ': ' in its place."),
)
_BY_COMPLAINT = (
    (r"mapping values are not allowed", f"text with ': ' in it reads as a key. {_QUOTE} "
     "If it is a key, line it up with the others."),
    (r"scanning an alias", f"text that starts with * reads as an alias. {_QUOTE}"),
    (r"scanning an anchor", f"text that starts with & reads as an anchor. {_QUOTE}"),
    (r"directive|incompatible YAML", "a scenario needs no line that starts with %. Remove it."),
    (r"<document start>", "the scenario has ended before this line. Remove any `...` above it, "
     "and look at the indentation and the brackets."),
    (r"a tag|tag handle", f"text that starts with ! reads as a tag. {_QUOTE}"),
    (r"cannot start any token", f"text cannot start with @, % or `. {_QUOTE}"),
    (r"escape code", "this \\u escape is not a whole character."),
    (r"escape character|hexdecimal", "in double quotes, \\ starts an escape. Use single quotes."),
    (r"quoted scalar", "a quote is never closed. Text that starts with ' goes in double quotes."),
    (r"block scalar", f"text that starts with > or | reads as a block. {_QUOTE}"),
    (r"flow (mapping|sequence|node)", "look for a bracket that is not closed, a missing comma, "
     "or text with one of ,:[]{} in it that needs quotes."),
    (r"expected ':'", "a key needs a colon and a space after it. "
     "If this is the rest of the line above, indent it further."),
    (r"entries are not allowed|keys are not allowed", f"text cannot start with - or ?. {_QUOTE}"),
    (r"block (mapping|collection)", "look at the indentation. If text starts with a quote or a "
     "bracket and goes on after it, put the whole of it in quotes."),
)  # fmt: skip


def lines_of(text: str) -> list[str]:
    """The lines as YAML counts them."""
    return re.split("\r\n|[\r\n\x85\u2028\u2029]", text)


def decoded(source: bytes, name: str) -> str:
    if source.startswith(b"SQLite format"):
        raise InvalidError(f"{name}:1: this is a saved world. Give its scenario, and this as --db.")
    encoding = json.detect_encoding(source)
    try:
        return source.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(lines_of(error.object[: error.start].decode(encoding, "replace")))
        fault = "this is not UTF-8 or UTF-16 text. Save the file as UTF-8."
        raise InvalidError(f"{name}:{line}: {fault}") from None


def unreadable(text: str, name: str, error: yaml.reader.ReaderError) -> str:
    line = len(lines_of(text.encode()[: error.position].decode(errors="replace")))
    fault = f"there is an invisible control character here (U+{error.character:04X}). Remove it."
    return f"{name}:{line}: {fault}"


def hint_for(text: str, name: str, error: yaml.MarkedYAMLError) -> str:
    said = " ".join(filter(None, (error.problem, error.context)))
    opened, stopped = error.context_mark, error.problem_mark
    mark = opened if opened and re.search("unexpected .*quoted|simple key", said) else stopped
    lines = lines_of(text.rstrip())
    line = min(mark.line if mark else 0, len(lines) - 1)
    # A line that is not read as a key runs on into the next, where YAML first complains.
    for suspect in () if "flow" in said else (line, line - 1)[: line + 1]:
        for pattern, hint in _BY_LINE:
            if re.match(pattern, lines[suspect]):
                return f"{name}:{suspect + 1}: {hint}"
    at_anchor = opened and re.search("scanning an (anchor|alias)", said)
    if opened and at_anchor and (anchor := _ANCHOR.match(lines[line], opened.column)):
        fault = f"the name in {quoted(anchor[0])} may have only A to Z, digits, - and _. Rename it."
        return f"{name}:{line + 1}: {fault} {IF_TEXT}"
    hints = (hint for pattern, hint in _BY_COMPLAINT if re.search(pattern, said))
    hint = next(hints, "this is not YAML.")
    if opened and "flow" in said and opened.line < line:
        hint += f" The bracket opens on line {opened.line + 1}."
    return f"{name}:{line + 1}: {hint} (YAML: {said}.)"
