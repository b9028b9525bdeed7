"""Rewrite the lower part of operations.md from the table: `python docs/write_operations.py`."""

import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import attrs

import evenfall
from evenfall.actors.operations.steps import BatchItem, Step
from evenfall.actors.operations.table import OPERATIONS, READS
from evenfall.actors.rules.conditions import Condition
from evenfall.actors.values import fields
from evenfall.actors.values.convert import input_fields, is_union

PAGE = Path(__file__).with_name("operations.md")
MARK = "<!-- write_operations.py writes everything below this line. -->\n"
SECTIONS = {
    "The world and its clock": "status snapshot advance bookmark rewind batch set_phase "
    "set_environment",
    "Saves": "save load saves delete_save new_game compact erase",
    "The cast": "ensure update retire character move",
    "Changing beliefs and facts": "commit witness tell adjust forget reveal hide retract",
    "Asking about beliefs and facts": "holds holdings believes who_holds facts check_utterance "
    "contradictions compare why breaches",
    "Events and feelings": "emit events session_start session_end capture relate relationships "
    "feel",
    "Memories": "memory_commit memory_evolve memory_forget consolidate memory_list "
    "memory_audit recall hydrate embedding",
    "Motives, things and arcs": "goals question options act why_action carry examine arcs",
    "Conversation": "say claim_schema",
    "A character's view": "context prompt context_admit",
}
COMMON = {"at", "attempt_id", "based_on", "cursor"}
WORDS: dict[object, str] = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    Any: "anything",
    type(None): "null",
    fields.When: "tick or bookmark",
    Condition: "[condition](scenarios.md#conditions)",
    Step: "[write](scenarios.md#script)",
    BatchItem: "`{op, params}`",
}
IF_NEW = {
    "CharacterEntry": {"type": "persona"},
    "SpaceEntry": {"type": "physical"},
    "FactEntry": {"visibility": "ordinary", "salience": "0.5", "pinned": "false"},
    "HoldingEntry": {"salience": "0.5", "pinned": "false"},
    "WitnessRequest": {"salience": "0.5"},
    "RelateRequest": {"strength": "0.5", "trust": "default_trust", "intimacy": "0"},
}
"""Defaults that the rules supply, since what exists already keeps its own value."""
REFERENCES = {"entity": "character or thing", "anything": "character, thing or space"}


def bounded(word: str, bounds: fields.Bounds) -> str:
    if bounds.high < 1e15:
        return f"{word}, {bounds.low:g} to {bounds.high:g}"
    return f"{word} {'>' if bounds.above_low else '≥'} {bounds.low:g}"


def words_for(kind: Any, shapes: list[type], *, nulls: bool = True) -> str:
    """A type in the manual's words. The classes that it mentions are added to `shapes`."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind in WORDS:
        return WORDS[kind]
    if origin is Annotated:
        mark = parts[1]
        if isinstance(mark, fields.Ref):
            return REFERENCES.get(mark.kind, mark.kind)
        if isinstance(mark, fields.Bounds):
            return bounded(WORDS[parts[0]], mark)
        if mark == fields.ROSTER:
            return f"{words_for(get_args(parts[0])[1], shapes)} by id, or a list of ids"
        named = {get_args(fields.Id)[1]: "id", fields.TIME: "time"}
        return named.get(mark) or words_for(parts[0], shapes)
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in parts)
    if is_union(kind):
        return " or ".join(words_for(it, shapes) for it in parts if nulls or it is not type(None))
    if origin in (list, Sequence):
        return f"list of {words_for(parts[0], shapes)}"
    if origin in (dict, Mapping):
        return "mapping"
    if origin is evenfall.Page:
        return f"[Page](#conventions) of {words_for(parts[0], shapes)}"
    if kind not in shapes:
        shapes.append(kind)
    return f"[{kind.__name__}](#{anchor(kind)})"


def anchor(shape: type) -> str:
    """A shape that shares its heading with an operation comes second."""
    name = shape.__name__.lower()
    return f"{name}-1" if name in OPERATIONS else name


def default_of(shape: type, field: "attrs.Attribute[Any]") -> str:
    if first := IF_NEW.get(shape.__name__, {}).get(field.name):
        return f"`{first}`, if new"
    if field.default is attrs.NOTHING:
        return "required"
    if field.default in (None, ()) or field.default == attrs.Factory(dict):
        return ""
    value = field.default
    return f"`{value:g}`" if type(value) is float else f"`{json.dumps(value).strip(chr(34))}`"


def input_table(shape: type, shapes: list[type], title: str) -> Iterator[str]:
    rows = [
        f"| `{key}` | {words_for(kind, shapes, nulls=field.default is not None)} "
        f"| {default_of(shape, field)} | {fields.description_of(field.type) or ''} |"
        for key, kind, field in sorted(input_fields(shape), key=lambda it: it[2].kw_only)
        if key not in COMMON and (key, field.default) != ("limit", None)
    ]
    if rows:
        yield "\n".join([f"| {title} | Type | Default | Meaning |", "|---|---|---|---|", *rows])


def output_table(shape: type, shapes: list[type]) -> Iterator[str]:
    by_type: dict[str, list[str]] = {}
    for key, kind, _ in input_fields(shape):
        by_type.setdefault(words_for(kind, shapes), []).append(f"`{key}`")
    if rows := [f"| {', '.join(keys)} | {words} |" for words, keys in by_type.items()]:
        yield "\n".join(["| Fields | Type |", "|---|---|", *rows])


def about(shape: type) -> list[str]:
    return [inspect.cleandoc(shape.__doc__)] if shape.__doc__ else []


def blocks() -> Iterator[str]:
    sections = {title: names.split() for title, names in SECTIONS.items()}
    if unplaced := set(OPERATIONS).difference(*sections.values()):
        raise SystemExit(f"Add {', '.join(sorted(unplaced))} to SECTIONS.")
    index = (
        f"| {title} | {', '.join(f'[`{name}`](#{name})' for name in names)} |"
        for title, names in sections.items()
    )
    yield "## Index"
    yield "\n".join(["| Topic | Operations |", "|---|---|", *index])
    inputs: list[type] = []
    results: list[type] = []
    for title, names in sections.items():
        yield f"## {title}"
        for name in names:
            operation = OPERATIONS[name]
            yield f"### {name}"
            yield operation.doc
            yield from input_table(operation.request, inputs, "Parameter")
            kind = "read" if name in READS else "write"
            yield f"A {kind}. Gives {words_for(operation.result, results)}."
    yield "## Shapes in requests"
    yield "Each is given as a mapping."
    for shape in inputs:  # The list grows as shapes mention others.
        yield from (f"### {shape.__name__}", *about(shape), *input_table(shape, inputs, "Key"))
    yield "## Shapes in results"
    yield "In Python each is a frozen class that `evenfall` exports; on the wire, a JSON object."
    tables = {shape: list(output_table(shape, results)) for shape in results}
    for shape in sorted(set(tables) - set(inputs), key=lambda shape: shape.__name__):
        yield from (f"### {shape.__name__}", *about(shape), *tables[shape])


def page() -> str:
    head = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return head + MARK + "\n" + "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
