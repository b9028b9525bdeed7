"""What a reaction waits for, and the steps of an arc, as a writer gives them."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from attrs import frozen

from ..reasoning.pattern_text import PatternRef, Reader
from ..reasoning.patterns import ME, is_variable
from ..state.definitions import ArcRecord, HappeningKind, Shape
from ..state.stage_records import ANYTHING, SPACES, THINGS
from ..values import limits
from ..values.convert import converter, fields_as_input
from ..values.errors import InvalidError, Within
from ..values.fields import Content, Count, Id, Label, Several
from .clauses import Term, as_written, one_kind
from .goals import checked_text

By = Annotated[Term | None, "Who does it."]
EventName = Annotated[Label, "The type of an event, such as the id of an action."]


class ShapeEntry:
    __slots__ = ()
    kind: ClassVar[HappeningKind]

    def compiled(self, reader: Reader) -> Shape:
        """Every kind has some of the same keys."""
        given = fields_as_input(self)
        pattern = next(
            (getattr(self, it) for it in ("tell", "heard", "learns", "loses") if it in given), None
        )
        return Shape(
            kind=self.kind,
            text=as_written(given),
            pattern=pattern and reader.pattern(pattern),
            name=given.get("event")
            or given.get("phase")
            or reader.term(given.get("notices"), THINGS, "thing"),
            by=reader.term(given.get("by") or given.get("from")),
            to=reader.term(given.get("to") or given.get("target"), ANYTHING),
            space=reader.term(given.get("in"), SPACES, "space"),
            lie=given.get("lie"),
            believed=given.get("believed"),
            canon=given.get("canon"),
            because=given["because"] - 1 if "because" in given else None,
        )


def bound_in(shape: Shape) -> set[str]:
    terms = (shape.by, shape.to, shape.space, shape.name if shape.kind == "notices" else None)
    if shape.pattern and shape.pattern.core.is_variable and not shape.pattern.core.positive:
        raise InvalidError(
            "`not` cannot come before a variable here. Bind it, and use it in a clause."
        )
    return {it for it in terms if it and is_variable(it)}.union(
        shape.pattern.variables if shape.pattern else ()
    )


class Upon(ShapeEntry):
    """What makes an action a reaction."""

    __slots__ = ()


@frozen
class UponLearning(Upon):
    """The character comes to hold it."""

    kind = "learns"
    learns: PatternRef


@frozen
class UponHearing(Upon):
    """The character is told it, whether or not it believes."""

    kind = "tell"
    heard: PatternRef
    from_: By = None


@frozen
class UponNoticing(Upon):
    """The character notices that thing."""

    kind = "notices"
    notices: Term


@frozen
class UponEvent(Upon):
    """The character sees such an event."""

    kind = "event"
    event: EventName
    by: By = None
    target: Annotated[Term | None, "To whom or what it is done."] = None


@frozen(kw_only=True)
class ArcStep(ShapeEntry):
    because: Annotated[Several | None, "The number, from 1, of a step that must lie behind it."] = (
        None
    )


@frozen
class TellStep(ArcStep):
    """Someone tells someone a claim."""

    kind = "tell"
    tell: PatternRef
    by: By = None
    to: Annotated[Term | None, "The hearer."] = None
    lie: Annotated[bool | None, "Whether it must be a lie, or must not."] = None
    believed: Annotated[bool | None, "Whether the hearer must believe it, or must not."] = None


@frozen
class LearnsStep(ArcStep):
    """Someone comes to hold a claim."""

    kind = "learns"
    learns: PatternRef
    by: By = None
    canon: Annotated[bool | None, "Whether it must be canon then, or must not."] = None


@frozen
class LosesStep(ArcStep):
    """Someone ceases to hold a claim."""

    kind = "loses"
    loses: PatternRef
    by: By = None


@frozen
class EventStep(ArcStep):
    """Such an event happens."""

    kind = "event"
    event: EventName
    by: By = None
    target: Annotated[Term | None, "To whom or what it is done."] = None
    in_: Annotated[Term | None, "The space in which it happens."] = None


@frozen
class PhaseStep(ArcStep):
    """The phase begins."""

    kind = "phase"
    phase: Annotated[Label, "The name of a phase of the story."]


SHAPES: dict[type, dict[str, type[Any]]] = {
    Upon: {
        "learns": UponLearning,
        "heard": UponHearing,
        "notices": UponNoticing,
        "event": UponEvent,
    },
    ArcStep: {
        "tell": TellStep,
        "learns": LearnsStep,
        "loses": LosesStep,
        "event": EventStep,
        "phase": PhaseStep,
    },
}
converter.register_structure_hook_func(
    lambda kind: kind is Upon, lambda value, _: one_kind(value, SHAPES[Upon], "occasion")
)
converter.register_structure_hook_func(
    lambda kind: kind is ArcStep, lambda value, _: one_kind(value, SHAPES[ArcStep], "step")
)


@frozen(kw_only=True)
class ArcEntry:
    """A shape of story to look for in the history. It sees everything."""

    id: Id
    steps: Annotated[Sequence[ArcStep], "What must happen, in this order."]
    unless: Annotated[
        Sequence[ArcStep], "What must not come between the first step and the last."
    ] = ()
    within: Annotated[Count | None, "The most ticks from the first step to the last."] = None
    text: Annotated[Content | None, "The arc in words. Variables become names."] = None

    def compiled(self, reader: Reader) -> ArcRecord:
        if not self.steps:
            raise InvalidError("an arc needs at least one step.")
        limits.at_most(limits.CLAUSES, len(self.steps) + len(self.unless), "steps in an arc")
        shapes, bound = dict[str, list[Shape]](steps=[], unless=[]), set[str]()
        for key, found in shapes.items():
            for index, step in enumerate(getattr(self, key)):
                with Within((key, index)):
                    found.append(shape := step.compiled(reader))
                    variables = bound_in(shape)
                    bound |= variables if key == "steps" else set()
                    if ME in variables:
                        raise InvalidError(
                            "an arc is nobody's own, so it has no $me. Use another variable."
                        )
                    if step.because and (key == "unless" or step.because > index):
                        raise InvalidError(
                            "`because` is the number, from 1, of an earlier one of the "
                            "`steps`, and only they have it."
                        )
        return ArcRecord(
            id=self.id,
            steps=tuple(shapes["steps"]),
            unless=tuple(shapes["unless"]),
            within=self.within,
            text=checked_text(self.text, bound),
        )
