"""Waking those whose rules read something that a write has changed on the stage."""

from collections.abc import Iterable, Sequence

from ..reasoning.rulebook import rulebook_of
from ..reasoning.think import public_changes
from ..state.draft import Draft
from ..state.mind_editor import MindEditor
from ..state.stage import Stage


def reconsider(draft: Draft) -> None:
    """The step does nothing. A character thinks after any step."""
    if before := draft.stage_before:
        for name in _concerned(before, draft.stage, draft.entities_changed):
            draft.post(name, _nothing, None)


def _nothing(_editor: MindEditor, _stage: Stage, _: None) -> None:
    pass


def _concerned(before: Stage, stage: Stage, entities: Sequence[str]) -> Iterable[str]:
    pairs = [(before.entities.get(it), stage.entities[it]) for it in dict.fromkeys(entities)]
    rules = stage.definitions.rules if stage.definitions else ()
    has_lists = (
        any(clause.among for it in rules for clause in (*it.if_, *it.unless)) if pairs else False
    )
    if before.definitions is not stage.definitions or any(
        (was.members if was else ()) != now.members or (has_lists and not was) for was, now in pairs
    ):
        return (it.id for it in stage.cast() if not it.retired)
    names = [
        now.id
        for was, now in pairs
        if (not was or was.traits != now.traits) and rulebook_of(stage, now.id)
    ]
    if rules and (claims := public_changes(before, stage)):
        books = ((it.id, rulebook_of(stage, it.id)) for it in stage.cast())
        names += [name for name, book in books if book and any(map(book.watching, claims))]
    return names
