"""The result of a read, as sentences and tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...actors.values.fields import GENERATED_ID
from ...actors.values.prose import as_text
from ..shared.words import counted, listed
from .proof_tree import show_proof
from .sheet import Sheet

Data = Mapping[str, Any]
_MEMORY = ("id", "type", "salience", "content")
_COLUMNS = {
    "holdings": ("id", "claim", "attitude", "confidence", "how", "state"),
    "facts": ("id", "claim", "content", "visibility", "known_by"),
    "events": ("tick", "id", "type", "who", "what", "lie"),
    "memory_list": ("id", "type", "salience", "content", "tags"),
    "memory_audit": ("version", "salience", "content", "forgotten", "forget_reason"),
    "recall": ("score", *_MEMORY),
    "relationships": ("toward", "type", "strength", "trust", "intimacy", "interactions"),
    "characters": ("id", "name", "type", "space", "emotion", "retired"),
    "spaces": ("id", "name", "type", "capacity", "occupants"),
    "things": ("id", "name", "space"),
    "beliefs": ("sentence", "attitude", "confidence", "how", "speaker"),
    "known_facts": ("id", "content", "visibility"),
    "chain": ("holder", "claim", "how", "tick", "speaker", "thing", "lie", "mutated_from"),
    "grounds": ("claim", "weight", "how", "origin", "speaker"),
}
"""By operation or by field. A list that is not here shows every field of its items."""
_COLUMNS["recent_events"] = _COLUMNS["events"]
_COLUMNS["what_happened"] = _COLUMNS["events"][:-1]


def _who(event: Data) -> str:
    doer = event["source_entity"] or event["character"]
    others = event["target_entity"] or listed(event["participants"])
    return " → ".join(filter(None, (doer, others)))


def _how(holding: Data) -> str:
    source = holding["acquired"]
    return f"{source['how']} by {source['speaker']}" if source["speaker"] else str(source["how"])


_DERIVED: dict[str, Callable[[Data], Any]] = {
    "who": _who,
    "what": lambda event: event["content"] or event["claims"] or event["payload"],
    "how": _how,
    "state": lambda it: (
        [it["accessibility"]] * (it["accessibility"] != "available") + ["pinned"] * it["pinned"]
    ),
    "toward": lambda it: it["entity_id"],
    "interactions": lambda it: it["interaction_count"],
}


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:z.2f}" if abs(value) <= 1 else f"{value:g}"
    if isinstance(value, Mapping):
        parts = (
            (key, as_text(it) if isinstance(it, dict) else _cell(it)) for key, it in value.items()
        )
        return ", ".join(f"{key}: {text}" for key, text in parts if text)
    return ", ".join(map(_cell, value)) if isinstance(value, list | tuple) else str(value)


def _table(sheet: Sheet, name: str, items: Sequence[Data]) -> None:
    columns = _COLUMNS.get(name) or list(items[0])
    rows = [[_cell(it[key] if key in it else _DERIVED[key](it)) for key in columns] for it in items]
    sheet.table([key.replace("_", " ") for key in columns], rows)


def _in_general(sheet: Sheet, data: Data) -> None:
    """Plain values first, and then a table for each list of records."""
    tables = {k: v for k, v in data.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    sheet.fields((k.replace("_", " "), _cell(v)) for k, v in data.items() if k not in tables)
    for key, items in tables.items():
        sheet.heading(key.replace("_", " ").capitalize())
        _table(sheet, key, items)


def _holds(sheet: Sheet, asked: Any, data: Data) -> None:
    how = f"{asked.holder} {data['attitude']}"
    stance = {
        "same": f"Yes: {how} it",
        "implied": f"Yes: {how} something that implies it",
        "withheld": f"No: it is withheld, though {how} it",
        "opposite": f"No: {how} the opposite",
        "other-value": f"No: {how} something else in its place",
        "none": f"No: {asked.holder} holds nothing on the matter",
    }[data["holds_as"]]
    if data["holds_as"] != "none":
        stance += f", at confidence {round(data['confidence'], 4):g}"
        if not (record := data["record_id"]):
            stance += " (a public fact)"
        elif not GENERATED_ID.fullmatch(record.rpartition("-")[0]):  # The writer named it.
            stance += f" (record {record})"
    sheet.say(f"{stance}.")


def _who_holds(sheet: Sheet, asked: Any, data: Data) -> None:
    count = data["count"]
    who = f"{counted(count, 'character holds', 'characters hold')} it" if count else ""
    sheet.say(f"{who}: {listed(data['holders'], count)}." if count else "Nobody holds it.")


def _why(sheet: Sheet, asked: Any, data: Data) -> None:
    sheet.say(data["text"])
    chain, grounds = data["chain"], data["grounds"]
    if is_proof := bool(chain and chain[-1]["rule"]):
        sheet.heading("Proof")
        show_proof(sheet, [{"claim": chain[0]["claim"], "chain": chain}])
    # One ground of its own says no more than the chain does.
    is_weighed = len(grounds) > 1
    tables = {"chain": [] if is_proof else chain, "grounds": grounds if is_weighed else []}
    _in_general(sheet, tables | {"history": data["history"]})


def _goals(sheet: Sheet, asked: Any, data: Data) -> None:
    for it in data["items"]:
        aim = next((f"{key}s {it[key]}" for key in ("want", "avoid") if it[key]), "for prompts")
        met = {True: ", met", False: ", not met", None: ""}[it["met"]]
        sheet.say(f"{aim} (weight {it['weight']:g}{met})", lead=(f"{it['id']}  ", "bold"))
        if it["text"]:
            sheet.say(it["text"], "dim", lead=" " * (len(it["id"]) + 2))
    if not data["items"]:
        sheet.say(f"{asked.character} has no goal now.")


def _options(sheet: Sheet, asked: Any, data: Data) -> None:
    for it in data["items"]:
        roles = "".join(f" {key}={value}" for key, value in it["roles"].items())
        text = f": {it['text']}" if it["text"] else ""
        style = "" if it["score"] > 0 else "dim"
        sheet.say(f"{it['action']}{roles}{text}", style, lead=(f"{it['score']:z6.2f}  ", "bold"))
        for reason in it["reasons"]:
            sheet.say(reason["text"], "dim", lead=(f"{reason['weight']:+z13.2f}  ", "dim"))
    if not data["items"]:
        sheet.say(f"{asked.character} has no option now.")
    if data["blocked"]:
        sheet.heading("Blocked")
        sheet.fields((it["action"], it["clause"]) for it in data["blocked"])


def _why_action(sheet: Sheet, asked: Any, data: Data) -> None:
    sheet.say(data["text"])
    if data["premises"]:
        sheet.heading("Proof")
        show_proof(sheet, data["premises"])


def _arcs(sheet: Sheet, asked: Any, data: Data) -> None:
    for it in data["items"]:
        sheet.heading(f"{it['arc']}, from tick {it['first_tick']} to {it['last_tick']}")
        sheet.say(it["text"], lead="  ")
        events = [each for each in it["events"] if each]
        sheet.fields([("roles", _cell(it["roles"])), ("events", _cell(events))], "  ")
    if not data["items"]:
        sheet.say("None.")


def _text(sheet: Sheet, asked: Any, data: Data) -> None:
    """Unwrapped, since it is meant to be piped."""
    for line in data["text"].splitlines() or ["Nothing comes to mind."]:
        sheet.line(line)


def _snapshot(sheet: Sheet, asked: Any, data: Data) -> None:
    _in_general(sheet, {**data["status"], **{k: v for k, v in data.items() if k != "status"}})


def _check_utterance(sheet: Sheet, asked: Any, data: Data) -> None:
    sheet.say(f"{asked.holder} {'could' if data['consistent'] else 'could not'} say all of this.")
    if data["items"]:
        sheet.gap()
        _table(sheet, "", data["items"])


def _compare(sheet: Sheet, asked: Any, data: Data) -> None:
    sections = {
        "Both hold": data["shared"],
        f"Only {asked.a} holds": data["only_a"],
        f"Only {asked.b} holds": data["only_b"],
        "They disagree": [
            f"{asked.a}: {it['a']}; {asked.b}: {it['b']}" for it in data["conflicting"]
        ],
    }
    for title, claims in sections.items():
        if claims:
            sheet.heading(title)
        for claim in claims:
            sheet.say(claim, lead="  ")
    if not any(sections.values()):
        sheet.say("Neither holds anything.")


_OWN_FORM = {
    "holds": _holds,
    "who_holds": _who_holds,
    "why": _why,
    "goals": _goals,
    "options": _options,
    "why_action": _why_action,
    "arcs": _arcs,
    "prompt": _text,
    "hydrate": _text,
    "snapshot": _snapshot,
    "check_utterance": _check_utterance,
    "compare": _compare,
}


def show_answer(sheet: Sheet, operation: str, asked: Any, data: Data) -> None:
    if operation in _OWN_FORM:
        _OWN_FORM[operation](sheet, asked, data)
    elif "items" not in data:
        _in_general(sheet, data)
    elif data["items"]:
        _table(sheet, operation, data["items"])
    else:
        sheet.say("None.")
    if data.get("withheld_count") and not asked.include_withheld:
        sheet.say(f"{data['withheld_count']:,} withheld: add include_withheld=true to see.", "dim")
    if data.get("next_cursor"):
        sheet.say(f"For more, add cursor={data['next_cursor']}", "dim")
