"""All that users may rely on. `python tests/safety/surface.py` writes it to surface.txt.

A line is a subject and its promises. Run this at a release, to keep what has been added.
"""

import inspect
import re
import types
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal, Union, get_args, get_origin

import attrs

import evenfall
from evenfall.runtime.server.json_schema import scenario_schema
from evenfall.runtime.server.openapi import openapi
from evenfall.scenarios.batch.pytest_plugin import pytest_addoption
from evenfall.scenarios.cli.dispatch import COMMANDS, app_of
from evenfall.scenarios.loading.joining import bundled_names

PINNED = Path(__file__).with_name("surface.txt")


def spelt(kind):
    """A type, the same on every Python and in whichever module it lives."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return spelt(inner[0])
    if origin is Literal:
        return "str"
    if origin in (Union, types.UnionType):
        return " | ".join(sorted(set(map(spelt, inner))))
    if origin:
        return f"{spelt(origin)}[{', '.join(map(spelt, inner))}]"
    if isinstance(kind, list):
        return f"[{', '.join(map(spelt, kind))}]"
    return "None" if kind is types.NoneType else getattr(kind, "__name__", str(kind))


def of_function(function):
    signature = inspect.signature(function)
    given = [it for it in signature.parameters.values() if it.name != "self"]
    for place, it in enumerate(given, 1):
        is_plain = isinstance(it.default, str | int | float | tuple | None)
        default = "" if it.default is it.empty else f"={it.default!r}" if is_plain else "=…"
        yield f"{it.name}{default}{'' if it.kind is it.KEYWORD_ONLY else f' #{place}'}"
    needed = (it.name for it in given if it.default is it.empty and "VAR" not in it.kind.name)
    yield f"needs ({', '.join(needed)})"
    awaited = "await " if inspect.iscoroutinefunction(function) else ""
    yield f"-> {awaited}{spelt(signature.return_annotation)}"


def of_python():
    for name in evenfall.__all__:
        value = getattr(evenfall, name)
        yield "evenfall", [name]
        if inspect.isfunction(value):
            yield name, of_function(value)
        if not inspect.isclass(value):
            continue
        if attrs.has(value) and name != "Scenario":
            public = [it for it in attrs.fields(value) if not it.name.startswith("_")]
            yield name, (f"{it.name}: {spelt(it.type)}" for it in public)
        elif issubclass(value, evenfall.EvenfallError) and value is not evenfall.EvenfallError:
            yield name, [f"kind={value.kind}"]
        for key, member in inspect.getmembers(value):
            if key.startswith("_") or name == "Scenario":
                continue
            if inspect.isfunction(member):
                yield f"{name}.{key}", of_function(member)
            elif isinstance(member, property):
                yield name, [key]


def of_commands():
    app = app_of(COMMANDS)
    for name in COMMANDS:
        arguments = app[name].assemble_argument_collection(default_parameter=app.default_parameter)
        flags = [flag for it in arguments for flag in it.names if flag.startswith("-")]
        places = [f"argument #{it.index + 1}" for it in arguments if it.index is not None]
        needed = sum(bool(it.required) for it in arguments)
        yield f"evenfall {name}", [*places, *flags, f"needs {needed}"]
    flags = []
    group = types.SimpleNamespace(addoption=lambda flag, **_: flags.append(flag))
    pytest_addoption(types.SimpleNamespace(getgroup=lambda *_: group))
    yield "pytest", flags
    yield "stories", bundled_names()


def keys_and_choices(schema, path=""):
    if isinstance(schema, list):
        for each in schema:
            yield from keys_and_choices(each, path)
    elif isinstance(schema, dict):
        for key, inner in schema.get("properties", {}).items():
            if re.fullmatch("[a-z_]+", key):
                yield path + key
                yield from keys_and_choices(inner, f"{path}{key}.")
        choices = schema.get("enum", [schema["const"]] if "const" in schema else [])
        yield from (f"{path[:-1]}={choice}" for choice in choices)
        for key in ("anyOf", "oneOf", "allOf", "items", "additionalProperties"):
            yield from keys_and_choices(schema.get(key), path)


def of_data():
    described, scenario = openapi(), scenario_schema()
    for path, methods in described["paths"].items():
        yield "routes", (f"{method.upper()} {path}" for method in methods)
    for name, schema in described["components"]["schemas"].items():
        yield f"wire {name}", keys_and_choices(schema)
    for name, schema in {"file": scenario, **scenario["definitions"]}.items():
        yield f"scenario {name}", keys_and_choices(schema)


def surface():
    promises = defaultdict(dict)
    for part in (of_python, of_commands, of_data):
        for subject, items in part():
            promises[subject].update(dict.fromkeys(items))
    return {subject: list(items) for subject, items in sorted(promises.items()) if items}


def pinned():
    lines = (line.split(" :: ") for line in PINNED.read_text(encoding="utf-8").splitlines())
    return {subject: items.split("; ") for subject, items in lines}


if __name__ == "__main__":
    lines = (f"{subject} :: {'; '.join(items)}\n" for subject, items in surface().items())
    PINNED.write_text("".join(lines), encoding="utf-8", newline="\n")
