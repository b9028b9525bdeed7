"""YAML as plain data that remembers its lines. Scalars stay text until a field types them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import yaml

from ...actors.values import limits
from ...actors.values.errors import EvenfallError, InvalidError, TooLargeError, quoted
from ...actors.values.fields import Plain, nfc
from ...actors.values.scalars import is_null
from .yaml_errors import IF_TEXT, ODD_SPACE, hint_for, lines_of, unreadable

Line = int | str
"""A line of the file, an `Elsewhere`, or the setting that replaced it."""
_SURROGATES = re.compile(r"(?<!\\)((?:\\\\)*)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.I)
_ONLY_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_TOO_DEEP = f"this {limits.is_too_deep()}"
_TYPING_TAGS = ("int", "float", "bool", "null", "timestamp", "merge")
"""They say that a scalar is not text, even in quotes. Its field still decides what it is."""
_TAGS = ("", "str", "seq", "map", "set", *_TYPING_TAGS)
_CORE_TAG = "tag:yaml.org,2002:"


class Elsewhere(str):
    """A line of another file, as `plot.yaml:2`."""

    __slots__ = ()


class LinedDict(dict[Any, Any]):
    def __init__(self) -> None:
        self.lines: dict[Any, Line] = {}


class LinedList(list[Any]):
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.indices: list[int] | None = None
        """Where each entry first stood, if some have been left out."""


class _Builder:
    """Builds from the parser's events, since the composer would recurse without a limit."""

    def __init__(self, text: str, name: str, is_json: bool) -> None:
        self._events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        self._text, self._name, self._is_json = text, name, is_json
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._characters = 0
        self.slips: list[tuple[int, str]] = []

    @cached_property
    def _lines(self) -> list[str]:
        return lines_of(self._text)

    def _after(self, event: Any, count: int) -> str:
        """The next few characters on the line."""
        mark = event.end_mark
        line = self._lines[mark.line] if mark.line < len(self._lines) else ""
        return line[mark.column : mark.column + count]

    def _slip(self, event: Any, text: str) -> None:
        """Note what is good YAML, but cannot be what the writer meant."""
        self.slips.append((event.start_mark.line + 1, str(self._fault(event, text))))

    def _fault(self, event: Any, text: str, kind: type[EvenfallError] = InvalidError) -> Exception:
        return kind(f"{self._name}:{event.start_mark.line + 1}: {text}")

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self._events), 0)
                if is_null(value):
                    continue
                if found is not None:
                    raise self._fault(event, "a file holds one scenario, and `---` starts another.")
                found = value
        return found

    def _value(self, event: Any, depth: int) -> Any:
        values, characters = self._values, self._characters
        self._values += 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if (tag := (event.tag or "").removeprefix(_CORE_TAG)) not in _TAGS:
            shown = quoted(event.tag.replace(_CORE_TAG, "!!"))
            fault = f"YAML takes {shown} for a tag, which a scenario has no use for. Remove it."
            raise self._fault(event, f"{fault} {IF_TEXT}")
        if depth > limits.NESTING:
            raise self._fault(event, _TOO_DEEP, TooLargeError)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, tag)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(depth)
        else:
            value = self._mapping(depth, event.flow_style)
        self._count(event)
        if event.anchor:
            self._anchors[event.anchor] = (
                value,
                self._values - values,
                self._characters - characters,
            )
        return value

    def _scalar(self, event: Any, tag: str) -> str | None:
        text = nfc(event.value)
        self._characters += len(text)
        if event.style or tag == "str":
            return Plain(text) if tag in _TYPING_TAGS else text
        if text[-1:].isalpha() and re.match(r" #\d+\b", self._after(event, 12)):
            self._slip(
                event,
                f"# starts a comment, so the text ends at {quoted(text)}. "
                "Put the whole text in quotes, or a space after the # if it is a comment.",
            )
        return None if self._is_json and text == "null" else Plain(text)

    def _count(self, event: Any) -> None:
        if self._values > limits.FILE_VALUES:
            most = f"{limits.FILE_VALUES:,} values"
        elif self._characters > limits.FILE_BYTES:
            most = f"{limits.FILE_BYTES:,} characters"
        else:
            return
        fault = f"with any aliases written out, the file passes the limit of {most}."
        raise self._fault(event, fault, TooLargeError)

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._fault(
                event,
                f"YAML takes *{event.anchor} for an alias, and no &{event.anchor} ends before it. "
                + IF_TEXT,
            )
        value, values, characters = self._anchors[event.anchor]
        self._values += values - 1
        self._characters += characters
        self._count(event)
        return value

    def _list(self, depth: int) -> LinedList:
        items = LinedList()
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.lines.append(event.start_mark.line + 1)
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, depth: int, in_braces: bool) -> LinedDict:
        own, merged = LinedDict(), list[Any]()
        value: Any = None
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, line = self._value(event, depth + 1), event.start_mark.line + 1
            if not isinstance(key, str):
                raise self._fault(event, f"a key must be text. {IF_TEXT}")
            if type(key) is Plain and key[:1].isspace():
                raise self._fault(event, ODD_SPACE)
            previous, value = value, self._value(next(self._events), depth + 1)
            if in_braces and value == "" and ":" not in self._after(event, 40).lstrip()[:1]:
                key, value = self._without_colon(event, key, previous)
            if key is None:
                continue
            if key == "<<" and type(key) is Plain:
                others = value if isinstance(value, list) else [value]
                if not all(isinstance(other, LinedDict) for other in others):
                    raise self._fault(event, "`<<` merges a mapping, or a list of them.")
                merged += others
            elif key in own:
                self._slip(
                    event, f"{quoted(key)} is given twice: here and on line {own.lines[key]}."
                )
            else:
                own[str(key)], own.lines[key] = value, line
        for other in merged:
            for key in other:
                if key not in own:
                    own[key], own.lines[key] = other[key], other.lines[key]
        return own

    def _without_colon(self, event: Any, key: str, previous: Any) -> tuple[str | None, Any]:
        """What a lone word in braces was meant to be. In `{ines, omar}` it is a key."""
        if type(key) is Plain and (run_on := re.fullmatch(r"([\w-]+):(.+)", key)):
            self._slip(event, f"put a space after the colon in {quoted(key)}.")
            return run_on[1], Plain(run_on[2].strip())
        if type(previous) is not Plain or not previous:
            return key, Plain()
        repair = "Put text in quotes, a list in [brackets], or a colon after a key."
        if previous[-1].isdigit() and key.isdigit():
            repair = "Write decimals with a point, and thousands with no comma."
        self._slip(event, f"in braces a comma ends a value, so {quoted(key)} is cut off. {repair}")
        return None, previous


def _joined(pair: re.Match[str]) -> str:
    letter = bytes.fromhex(pair[2] + pair[3]).decode("utf-16-be")
    return f"{pair[1]}\\U{ord(letter):08x}"


def read_document(text: str, name: str) -> tuple[Any, list[tuple[int, str]]]:
    """The data, and the line and message of each slip that did not stop the reading."""
    is_json = name.lower().endswith(".json")
    if is_json:
        text = _ONLY_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
        text = text.replace("\t", " ")
    builder = _Builder(text, name, is_json)
    try:
        return builder.document(), builder.slips
    except yaml.reader.ReaderError as error:
        raise InvalidError(unreadable(text, name, error)) from None
    except yaml.MarkedYAMLError as error:
        # The parser looks ahead, and so can meet its own limit before the builder meets ours.
        if "nesting depth" in (error.problem or "") and error.problem_mark:
            raise TooLargeError(f"{name}:{error.problem_mark.line + 1}: {_TOO_DEEP}") from None
        # JSON writes an emoji as two escapes, which YAML spells as one.
        if "escape code" in (error.problem or ""):
            mended, pairs = _SURROGATES.subn(_joined, text)
            if pairs:
                return read_document(mended, name)
        raise InvalidError(hint_for(text, name, error)) from None
