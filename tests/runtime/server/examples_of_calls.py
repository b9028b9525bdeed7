"""A call of every method, each of which succeeds when they are made in order."""

from wiring import CLAIM, STORY, TELL, note

_HELD = {"holder": "bo", "claim": CLAIM}
_ADA, _MEMORY = {"character": "ada"}, {"memory": "flood"}
_RECALL = {"query": "well", "tags": ["rain"], "types": ["episodic"], "min_salience": 0.1}
_CONDITIONS = [
    {"type": "event_count", "event_type": "shout", "threshold": 1},
    {"type": "time_elapsed", "seconds": 5},
    {"type": "relationship", "entity_a": "ada", "entity_b": "bo", "field": "trust", "above": 0.7},
    {"type": "persona_emotion", "entity": "ada", "dimension": "V", "below": 0},
    {"type": "holds", **_HELD, "min_confidence": 0.1},
    {"type": "not", "condition": {"type": "in_space", "entity": "bo", "space": "yard"}},
    {"type": "all", "conditions": [{"type": "phase", "phase": "dusk"}]},
]
CALLED = STORY | {
    "goals": [{"id": "hide", "avoid": "$x thinks key in well", "weight": 1, "text": "Hide it."}],
    "actions": [
        {
            "id": "nod",
            "who": ["ada"],
            "if": [CLAIM, {"with": "$x"}],
            "reasons": [{"weight": 1, "trait": "warmth"}],
            "once": True,
            "per": [],
        },
        {"id": "wink", "who": ["ada"], "if": [CLAIM], "weight": -2, "reasons": [{"weight": 1}]},
    ],
    "arcs": [{"id": "greeting", "steps": [{"event": "nod", "by": "$x"}]}],
}
"""The story in which the calls are made."""
CALLS = [
    ("act", {**_ADA, "action": "nod", "roles": {"x": "bo"}}),
    (
        "ensure",
        {
            "characters": {
                "cy": {"space": "yard", "baseline": {"v": 0.2}, "profile": {"job": "smith"}},
                "dot": {"count": 2, "forgetting": {"curve": "exponential", "half_life": 2}},
                "guild": {"type": "group", "members": ["ada"]},
            },
            "things": ["lamp", {"id": "rope", "name": "The Rope"}],
            "spaces": {"loft": {"capacity": 3}},
            "connections": [{"from": "yard", "to": "loft", "distance": 2, "traversal_time": 9e4}],
            "predicates": {"lit": {"object": "none"}, "code": {"object": "value"}},
            "triggers": [
                {
                    "id": "alarm",
                    "condition": {"type": "any", "conditions": _CONDITIONS, "at_least": 2},
                    "target_phase": "alarm",
                    "then": [{"move": {"character": "bo", "to": "cell"}}],
                    "one_shot": True,
                }
            ],
        },
    ),
    ("update", {"character": "cy", "name": "Cyrus", "profile": {"age": 3}, "access": ["locked"]}),
    ("set_phase", {"phase": "dusk"}),
    ("set_environment", {"weather": "fog"}),
    (
        "commit",
        {
            "event": {"id": "fire", "title": "A fire", "participants": ["ada"], "space": "yard"},
            "facts": ["lamp lit", {"claim": "well code 0451", "visibility": "public"}],
            "holdings": [
                {"holder": "ada", "claim": "not lamp lit", "id": "dark", "confidence": 0.4},
                {"holder": "bo", "claim": "lamp lit", "acquired": {"how": "evidence"}},
            ],
        },
    ),
    ("witness", {"claims": ["rope in loft"], "space": "yard", "depth": 2, "salience": 1}),
    ("tell", {**TELL, "confidence": 0.9, "attempt_id": "first"}),
    ("question", {"asker": "bo", "of": "ada", "about": "rope in $x", "limit": 2}),
    ("say", {"speaker": "ada", "to": "bo", "text": "It is in the well.", "claims": [CLAIM]}),
    ("carry", {"character": "bo", "thing": "lamp"}),
    ("examine", {**_ADA, "thing": "lamp"}),
    ("adjust", {**_HELD, "confidence": 0.6, "accessibility": "available", "pinned": True}),
    ("reveal", {"fact": "stash", "characters": ["cy"]}),
    ("hide", {"fact": "stash", "characters": ["cy"]}),
    ("forget", {"holder": "cy", "claim": "rope in loft", "status": "abandoned", "reason": "ale"}),
    ("retract", {"claim": {"subject": "rope", "predicate": "in", "object": "loft"}}),
    ("session_start", _ADA),
    ("capture", note("Hello.", session="session.1", timestamp=0, metadata={"a": [1]})),
    ("session_end", {"session": "session.1"}),
    (
        "memory_commit",
        {
            **_ADA,
            "id": "flood",
            "type": "episodic",
            "content": "The well ran over.",
            "tags": ["rain"],
            "claims": [CLAIM],
            "provenance": ["fire"],
            "created_at": "2025-01-01T00:00:00Z",
        },
    ),
    ("memory_evolve", {**_MEMORY, "salience": 0.9, "expected_version": 1}),
    ("move", {"character": "cy", "to": "loft"}),
    ("emit", {"type": "shout", "source_entity": "bo", "payload": {}, "appraisal": {"urgency": 1}}),
    ("relate", {**_ADA, "toward": "bo", "type": "friend", "by": {"trust": 0.3}}),
    ("feel", {**_ADA, "v": -0.5}),
    (
        "batch",
        {"ops": [{"op": "tell", "params": TELL}, {"op": "set_environment"}], "atomic": False},
    ),
    ("advance", {"ticks": 2}),
    ("bookmark", {}),
    ("status", {"at": 1}),
    ("snapshot", {"max_events": 50}),
    ("holds", _HELD),
    ("holdings", {"holder": "bo", "about": "key", "predicate": "in", "include_withheld": True}),
    ("believes", {"holder": "bo", "subject": "key", "predicate": "in"}),
    ("who_holds", {"claim": CLAIM, "member_of": "guild"}),
    ("facts", {"visibility": "secret", "about": "key", "limit": 1}),
    ("check_utterance", {"holder": "bo", "claims": [CLAIM, "lamp in well"], "at": 0}),
    (
        "context_admit",
        {
            "holder": "ada",
            "budget": 2,
            "candidates": [
                {"id": "a", "claim": CLAIM, "priority": 2, "cost": 1},
                {"id": "b", "memory_id": "flood", "classification": "wet"},
                {"id": "c", "event_id": "fire"},
                {"id": "d", "record_id": "dark-0"},
            ],
        },
    ),
    ("contradictions", {"holder": "ada"}),
    ("compare", {"a": "ada", "b": "bo"}),
    ("why", _HELD),
    ("goals", _ADA),
    ("claim_schema", _ADA),
    ("options", _ADA),
    ("why_action", {"event": "event.1"}),
    ("arcs", {"id": "greeting"}),
    ("breaches", {"limit": 5}),
    ("events", {**_ADA, "limit": 20}),
    ("memory_list", _ADA),
    ("recall", {**_ADA, **_RECALL, "since": 0, "until": "2030-01-01", "ranker": "bm25"}),
    ("hydrate", {**_ADA, **_RECALL, "limit": 3}),
    ("character", _ADA),
    ("relationships", _ADA),
    ("context", {**_ADA, "max_events": 9}),
    ("prompt", {**_ADA, "query": "well", "max_chars": 900}),
    ("memory_forget", {**_MEMORY, "reason": "time"}),
    ("memory_audit", _MEMORY),
    (
        "memory_commit",
        {**_ADA, "type": "world", "content": "Mud.", "id": "mud", "vector": [1, 0.5]},
    ),
    ("consolidate", {**_ADA, "memories": ["mud"], "content": "A wet spring."}),
    ("embedding", {}),
    ("retire", {"character": "dot-1"}),
    ("erase", {"text": "well", "events": ["fire"], "dry_run": True}),
    ("erase", {"character": "dot-1"}),
    ("rewind", {"to": 1}),
    ("run_clock", {"rate": 1e-6}),
    ("pause_clock", {}),
]
