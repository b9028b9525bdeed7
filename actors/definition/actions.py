"""Actions and reactions as a writer gives them."""

from collections.abc import Sequence
from typing import Annotated

from attrs import frozen

from ..operations.events import unreserved
from ..operations.table import Writes
from ..reasoning.pattern_text import PatternRef, Reader, need_bound
from ..reasoning.patterns import ME, is_variable
from ..reasoning.query import variables_of
from ..state.definitions import ActionRecord, Effect, PatternRecord, ReasonRecord
from ..state.stage_records import ANYTHING
from ..values.errors import InvalidError, ProblemsError, Within
from ..values.fields import Bounds, Content, Count, Label
from .clauses import (
    BondField,
    Clause,
    Dimension,
    GuardedEntry,
    MoodClause,
    RelationshipClause,
    Term,
    TraitClause,
    bound_by,
    clauses_of,
)
from .goals import checked_text
from .shapes import Upon, bound_in
from .templates import ActionWrite, checked_writes, effects_of, template_of

Weight = Annotated[float, Bounds(-1e6, 1e6)]


@frozen(kw_only=True)
class ReasonEntry:
    """It adds its weight once if its `if` is true, times a `trait`, a `mood` or a
    `relationship`."""

    weight: Annotated[Weight, "What it adds to the score. Less than 0 is a reason against."]
    text: Annotated[Content | None, "The reason in words. Variables become names."] = None
    if_: Annotated[Sequence[Clause], "Clauses that must all be true."] = ()
    trait: Annotated[Label | None, "A trait, whose value multiplies the weight."] = None
    mood: Annotated[Dimension | None, "`v`, `a` or `d`, whose value multiplies the weight."] = None
    relationship: Annotated[Term | None, "The one toward whom `field` multiplies the weight."] = (
        None
    )
    field: BondField = "strength"

    def __attrs_post_init__(self) -> None:
        if sum(it is not None for it in (self.trait, self.mood, self.relationship)) > 1:
            raise InvalidError(
                "give only one of trait, mood and relationship. Make two reasons of it."
            )

    def compiled(self, reader: Reader, given: set[str]) -> ReasonRecord:
        if_ = clauses_of(reader, "if", self.if_, given)
        bound, factor = bound_by(if_, given), None
        if self.relationship:
            factor = RelationshipClause(self.relationship, field=self.field).compiled(reader)
            need_bound(variables_of(factor), bound)
        elif self.trait:
            factor = TraitClause(self.trait).compiled(reader)
        elif self.mood:
            factor = MoodClause(self.mood).compiled(reader)
        text = checked_text(self.text, bound) or " and ".join(
            it.text for it in (*if_, factor) if it
        )
        return ReasonRecord(
            weight=self.weight, text=text or "no reason is given", if_=if_, factor=factor
        )


@frozen(kw_only=True)
class ActionEntry(GuardedEntry):
    """Something that a character may choose to do. Each way of binding `if` is an option."""

    upon: Annotated[Upon | None, "Makes it a reaction to something that happens."] = None
    do: Annotated[Sequence[ActionWrite], "Writes, as in a script, with variables."] = ()
    requires: Annotated[Sequence[PatternRef], "What must be canon when it acts."] = ()
    otherwise: Annotated[
        Sequence[ActionWrite], "The writes to make if what it `requires` is not so."
    ] = ()
    weight: Annotated[Weight, "Its score before reasons."] = 1.0
    reasons: Annotated[Sequence[ReasonEntry], "What adds to its score, or takes from it."] = ()
    hopes: Annotated[
        Sequence[PatternRef], "Claims that the actor expects it to bring about later."
    ] = ()
    cooldown: Annotated[Count, "The ticks before it may repeat."] = 0
    once: Annotated[bool, "It never repeats."] = False
    per: Annotated[
        Sequence[Label] | None, "The variables for which repeats are counted. By default, all."
    ] = None
    target: Annotated[Term | None, "The target of its event."] = None
    private: Annotated[bool, "Only the actor and the target see its event."] = False
    text: Annotated[Content | None, "The content of its event. Variables become names."] = None

    def compiled(self, reader: Reader) -> ActionRecord:
        with Within(("id",)):
            unreserved(self.id)
        with Within(("upon",)):
            upon = self.upon.compiled(reader) if self.upon else None
            given = bound_in(upon) if upon else set()
        guard = self.guard(reader, given)
        bound = bound_by(guard["if_"], given) - {ME}
        with Within(("otherwise",)):
            if self.otherwise and not self.requires:
                raise InvalidError(
                    "`otherwise` is played when what it `requires` is not so. Add that."
                )
        do, otherwise = (
            checked_writes(reader, key, getattr(self, key), bound) for key in ("do", "otherwise")
        )
        effects = [Effect(it, is_so=True) for it in _patterns(reader, "hopes", self.hopes, bound)]
        effects += [it for write in do for it in effects_of(reader, write.request)]
        with Within(("target",)):
            target = reader.term(self.target, ANYTHING)
            need_bound([target] if target and is_variable(target) else [], bound)
        with Within(("per",)):
            per = bound if self.per is None else {f"${it.removeprefix('$')}" for it in self.per}
            need_bound(per, bound)
        return ActionRecord(
            **guard,
            upon=upon,
            do=tuple(map(template_of, do)),
            requires=_patterns(reader, "requires", self.requires, bound),
            otherwise=tuple(map(template_of, otherwise)),
            weight=self.weight,
            reasons=self._reasons(reader, bound),
            effects=tuple(effects),
            movers=tuple(
                it.request.character for it in (*do, *otherwise) if it.operation is Writes.move
            ),
            cooldown=self.cooldown,
            once=self.once,
            variables=tuple(sorted(bound)),
            per=tuple(sorted(per - {ME})),
            target=target,
            private=self.private,
            text=checked_text(self.text, bound),
        )

    def _reasons(self, reader: Reader, bound: set[str]) -> tuple[ReasonRecord, ...]:
        found = []
        for index, reason in enumerate(self.reasons):
            try:
                with Within(("reasons", index)):
                    found.append(reason.compiled(reader, bound))
            except ProblemsError as faults:
                raise ProblemsError(ProblemsError(faults.under(index)).under("reasons")) from None
        return tuple(found)


def _patterns(
    reader: Reader, key: str, given: Sequence[PatternRef], bound: set[str]
) -> tuple[PatternRecord, ...]:
    found = []
    for index, each in enumerate(given):
        with Within((key, index)):
            found.append(reader.pattern(each))
            need_bound(found[-1].variables, bound)
    return tuple(found)
