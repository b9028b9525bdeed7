"""What the text in each field of a record is, and so what erasure may do with it."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, get_args, get_origin

from msgspec.structs import fields

from ..values.fields import RESERVED_EVENTS, CaptureType
from ..values.prose import Prose
from ..values.record import StoredClaim

Use = Literal[
    "id", "prose", "label", "word", "remark", "value", "claim", "data", "request", "tally"
]
"""`prose` and a `label` become `[erased]`, as does a `remark`, which Evenfall worded and which may
quote anything. A `word` or a `value` must stay unlike others, and so gets a number. `data` is
users' JSON, and a `request` is JSON in a shape of Evenfall's."""

_USES: dict[Use, str] = {
    "label": """Settings.name Settings.timescale PhaseSet.phase Fired.phase Entity.name
        EnvironmentRecord.weather EnvironmentRecord.location EnvironmentRecord.ambiance
        PredicateRecord.label PredicateRecord.negative_label Presentation.hidden_phases
        MemoryRecord.tags RelationshipRecord.type EventRecord.type
        RelationshipRecord.attachment_style Captured.source Captured.world Drawn.purposes
        ClauseRecord.text ClauseRecord.name ClauseRecord.label GoalRecord.text Shape.text Shape.name
        ReasonRecord.text ActionRecord.text ArcRecord.text""",
    "word": "Entity.access Entity.traits ConnectionRecord.accessibility",
    "remark": "Skipped.reason Reconciled.reason Weighed.text",
    "value": "Role.id PredicateRecord.alternatives PatternRecord.object ClauseRecord.among",
    "claim": "Clue.shows Clue.says",
    "data": """Settings.identity Settings.culture Entity.profile EventRecord.payload
        EventRecord.provenance Captured.metadata HookState.data""",
    "request": "TriggerRecord.definition Fired.condition Template.params",
    "tally": "Tally.name",
}
_BY_FIELD = {name: use for use, names in _USES.items() for name in names.split()}

_KEYS: dict[Use, str] = {
    "prose": "content text title reason forget_reason name",
    "label": """tags source world phase target_phase previous weather location ambiance label
        negative_label attachment_style timescale event_type""",
    "word": "access",
    "remark": "message",
    "value": "object alternatives roles",
    "claim": "claim claims facts about shows says",
    "data": "payload metadata profile provenance identity culture",
}
BY_KEY = {key: use for use, keys in _KEYS.items() for key in keys.split()}
"""The same for the keys of requests and results. Under any other is an id, or a word of ours."""

BUILT_IN = frozenset({"open", "hidden", "scene", *RESERVED_EVENTS, *get_args(CaptureType)})
"""Labels that mean something to Evenfall."""


def _parts(kind: Any) -> list[Any]:
    """A type and those within it. The words of a `Literal` are not users'."""
    within = () if get_origin(kind) is Literal else get_args(kind)
    return [kind, *(part for it in within for part in _parts(it))]


def _uses_in(record: type) -> list[tuple[str, Use]]:
    found: list[tuple[str, Use]] = []
    for field in fields(record):
        parts = _parts(field.type)
        if any(type(it) is not str and it not in _WORDLESS and not get_args(it) for it in parts):
            usual: Use = "claim" if StoredClaim in parts else "prose" if Prose in parts else "id"
            found.append((field.name, _BY_FIELD.get(f"{record.__name__}.{field.name}", usual)))
    return found


_WORDLESS = (int, float, bool, bytes, type(None), ...)
uses_in: Callable[[Any], list[tuple[str, Use]]] = cache(_uses_in)
"""The fields of a record that can hold text. One that is not listed above is taken by its type."""
