"""Filling in a page's template. Its styles and its script are in `assets`, and are inlined."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any


def _source(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _fingerprint(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def render(template: str, helpers: Mapping[str, Callable[..., Any]], **values: Any) -> str:
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    pages = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    pages.filters.update(helpers, source=_source, fingerprint=_fingerprint)
    return pages.get_template(template).render(values)
