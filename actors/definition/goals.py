"""Goals as a writer gives them."""

from typing import Annotated

from attrs import frozen

from ..reasoning.pattern_text import PatternRef, Reader, need_bound
from ..reasoning.patterns import VARIABLE
from ..state.definitions import GoalRecord
from ..values.errors import InvalidError, Within
from ..values.fields import Bounds, Content
from .clauses import GuardedEntry, bound_by


def checked_text(text: str | None, bound: set[str]) -> str | None:
    with Within(("text",)):
        need_bound(VARIABLE.findall(text or ""), bound)
    return text


@frozen(kw_only=True)
class GoalEntry(GuardedEntry):
    """Something that a character would have be so, or not. With only `text`, it is for prompts."""

    want: PatternRef | None = None
    avoid: PatternRef | None = None
    weight: Annotated[float, Bounds(0, 10), "How much it matters. A lie costs 10 × honesty."] = 5.0
    text: Annotated[Content | None, "The goal in words, for prompts. Variables become names."] = (
        None
    )
    indirect: Annotated[bool, "Saying its own claim serves nothing, only what it passes down."] = (
        False
    )

    def __attrs_post_init__(self) -> None:
        if self.want and self.avoid:
            raise InvalidError("give `want` or `avoid`, not both. Make two goals of it.")
        if not (self.want or self.avoid or self.text):
            raise InvalidError("a goal needs `want`, `avoid` or `text`.")

    def compiled(self, reader: Reader) -> GoalRecord:
        guard, given = self.guard(reader), self.want or self.avoid
        bound = bound_by(guard["if_"])
        with Within(("want" if self.want else "avoid",)):
            pattern = reader.pattern(given) if given else None
            if pattern and pattern.core.is_variable and not pattern.core.positive:
                need_bound([pattern.core.subject], bound)
        return GoalRecord(
            **guard,
            pattern=pattern,
            is_want=self.avoid is None,
            weight=self.weight,
            text=checked_text(self.text, bound),
            indirect=self.indirect,
        )
