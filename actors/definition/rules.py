"""Rules as a writer gives them."""

from typing import Annotated

from attrs import frozen

from ..reasoning.pattern_text import PatternRef, Reader, need_bound
from ..state.definitions import RuleRecord
from ..values.errors import Problem, ProblemsError, Within
from ..values.fields import Attitude, Unit
from .clauses import IN_THE_MIND, GuardedEntry, bound_by


@frozen(kw_only=True)
class RuleEntry(GuardedEntry):
    """A way of reasoning. Whoever has it concludes `then` from its own mind."""

    then: Annotated[PatternRef, "The conclusion: one pattern."]
    strength: Annotated[Unit, "The conclusion's share of its weakest premise's confidence."] = 1.0
    attitude: Annotated[Attitude, "The manner in which the conclusion is held."] = "believes"
    salience: Annotated[Unit | None, "By default, that of its most salient premise."] = None

    def compiled(self, reader: Reader) -> RuleRecord:
        for key, clauses in (("if", self.if_), ("unless", self.unless)):
            for index, clause in enumerate(clauses):
                if clause.kind not in IN_THE_MIND:
                    text = (
                        f"a rule reads only the mind, so it cannot have `{clause.kind}`. It may "
                        f"have {', '.join(IN_THE_MIND)}."
                    )
                    raise ProblemsError([Problem((key, index), text)])
        guard = self.guard(reader)
        with Within(("then",)):
            then = reader.pattern(self.then)
            need_bound(then.variables, bound_by(guard["if_"]))
        return RuleRecord(
            **guard,
            then=then,
            strength=self.strength,
            attitude=self.attitude,
            salience=self.salience,
        )
