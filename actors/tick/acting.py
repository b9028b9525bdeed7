"""The writes of an action, and the things that happen to which a character may react."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec

from ..motives.happenings import Happening, fitted, happenings
from ..motives.options import Course, worded
from ..motives.repertoire import repertoire_of
from ..operations.base import Call
from ..operations.choosing.act import ActResult, begin_action
from ..operations.table import STORY_WRITES
from ..reasoning.patterns import PROSE_KEYS, VARIABLE, Binding, spelt
from ..state.claims import Claim
from ..state.definitions import Template
from ..state.draft import Draft
from ..state.stage import Stage
from ..state.stage_records import FactRecord

_decoded = lru_cache(maxsize=4096)(msgspec.json.decode)
_FILLABLE = re.compile(rf"(\bnot )?({VARIABLE.pattern})")


def start_action(draft: Draft, course: Course) -> tuple[ActResult, list[Call]]:
    posted, draft.deed = len(draft.outbox), None
    draft.step += 1
    result = begin_action(draft, course)
    if posts := draft.outbox[posted:]:
        draft.address(posts)
    templates = course.action.do if result.succeeded else course.action.otherwise
    return result, [_call(draft.stage, it, course.binding, result.event_id) for it in templates]


def _call(stage: Stage, template: Template, binding: Binding, deed: str) -> Call:
    def fill(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: fill(it, name) for name, it in value.items()}
        if isinstance(value, list):
            return [fill(it, key) for it in value]
        if not (isinstance(value, str) and "$" in value):
            return value
        if key in PROSE_KEYS:
            return worded(stage, value, binding)
        return _FILLABLE.sub(put, value)

    def put(found: re.Match[str]) -> str:
        """`not $c`, where that is a denial already, is what it denies."""
        if found[1] and isinstance(claim := binding.get(found[2]), Claim):
            return claim.negated().text
        return spelt(found[0], binding)

    operation, params = STORY_WRITES[template.operation], fill(_decoded(template.params), "")
    return Call(operation, operation.parse(params), deed=deed)


def _is_played(stage: Stage, name: str) -> bool:
    """A `user` neither chooses nor reacts."""
    return name in stage.entities and stage.entities[name].type != "user"


def actors_in(stage: Stage) -> list[str]:
    def find() -> list[str]:
        cast = stage.cast() if stage.definitions and stage.definitions.actions else ()
        return [
            it.id for it in cast if _is_played(stage, it.id) and repertoire_of(stage, it.id).actions
        ]

    return stage.of_the_cast("actors", find)


def occasions_in(draft: Draft, changes: int, events: int) -> dict[str, list[Happening]]:
    """What has happened past the first so many changes and events, by who may react to it."""
    stage, entry, found = draft.stage, draft.entry, dict[str, list[Happening]]()
    shapes = [it.upon for it in stage.definitions.actions if it.upon] if stage.definitions else []
    if not shapes:
        return found
    kinds: set[str] = {it.kind for it in shapes}
    kinds.update(["fact"] * ("learns" in kinds))
    logged = islice(entry.logged.values(), events, None)
    for each in happenings(entry.number, entry.tick, entry.changed[changes:], logged, kinds):
        it = _made_public(draft, each) if each.kind == "fact" else each
        if it is None or all(fitted(shape, it, {}) is None for shape in shapes):
            continue
        for name in _concerned(draft, it):
            if _is_played(stage, name) and it.kind in repertoire_of(stage, name).reactions:
                own = it._replace(by=name) if it.kind == "learns" else it
                found.setdefault(name, []).append(own)
    return found


def _made_public(draft: Draft, it: Happening) -> Happening | None:
    """Everyone learns a fact as it becomes public."""
    fact = it.change
    is_public = isinstance(fact, FactRecord) and fact.live and fact.visibility == "public"
    return (
        it._replace(kind="learns", by=None)
        if is_public and not draft.base.stage.public.stating(fact.claim.text)
        else None
    )


def _concerned(draft: Draft, it: Happening) -> Iterable[str]:
    """A public fact is news only to those who did not hold it."""
    if it.kind == "event" and it.event:
        return it.event.seen
    if name := it.to if it.kind == "tell" else it.by:
        return [name]
    assert it.claim
    base = draft.base
    return [each.id for each in draft.stage.cast() if not base.mind(each.id).holding(it.claim)]
