"""One character questions another, who answers as its goals would have it."""

from collections.abc import Callable
from typing import Annotated

from attrs import frozen

from ...motives.aims import aim_at
from ...motives.goals import Asked, Motives
from ...motives.talk import answers_to
from ...reasoning.pattern_text import Reader
from ...reasoning.patterns import ME, spelt, written
from ...state.claims import Claim
from ...state.draft import Draft
from ...state.stage import Stage
from ...values.errors import InvalidError
from ...values.fields import CharacterRef, ClaimParts, Count, Ref
from ...values.prose import packed
from ..base import Later, Write
from ..tell import GossipRequest, tell


@frozen
class QuestionRequest(Write):
    """Ask a character about a matter. It answers at once, and may lie or keep something back."""

    asker: Annotated[CharacterRef, "The character who asks."]
    of: Annotated[CharacterRef, "The character who answers."]
    about: Annotated[
        str | ClaimParts, Ref("matter"), "A pattern, or an id that the claims mention."
    ]
    limit: Annotated[Count, "The most answers to give."] = 3


@frozen
class QuestionAnswer:
    """`confidence` is the asker's in the claim afterwards: 0 if it dismissed the answer."""

    claim: str
    lie: bool
    believed: bool
    confidence: float


@frozen
class QuestionResult:
    """`evaded` is true if something was kept back. The asker learns of neither that nor a lie."""

    event_id: str
    answers: list[QuestionAnswer]
    evaded: bool


def _matter(
    stage: Stage, asker: str, about: str | ClaimParts
) -> tuple[str, Asked, Callable[[Claim], bool]]:
    matter = Reader(stage).matter(about)
    if isinstance(matter, str):
        return matter, Asked(None), lambda claim: claim.is_about(matter)
    aim = aim_at(matter, {ME: asker} if ME in matter.variables else {}, True)
    return (
        spelt(written(matter), aim.binding),
        Asked(aim),
        lambda claim: aim.matches(claim) or aim.denied_by(claim) is not None,
    )


def question(draft: Draft, request: QuestionRequest) -> Later[QuestionResult]:
    stage = draft.stage
    asker, speaker = stage.active(request.asker).id, stage.active(request.of).id
    if asker == speaker:
        raise InvalidError("a question is to a character other than the asker.")
    about, asked, is_on_it = _matter(stage, asker, request.about)
    me = Motives(speaker, draft.mind(speaker), stage, draft.settled_clock())
    sayings, evaded = answers_to(me, asker, asked, is_on_it, request.limit)
    space = me.space if me.is_with(asker) else None
    event = draft.record(
        "question",
        {asker: (), speaker: ()},
        space=space,
        source=asker,
        target=speaker,
        payload=packed({"about": about}),
        private=True,
    )
    told = [
        tell(
            draft,
            GossipRequest(
                speaker,
                asker,
                it.claim.text,
                it.is_lie,
                held=it.claim,
                goal=it.goal,
                is_answer=True,
            ),
        )
        for it in sayings
    ]

    def result() -> QuestionResult:
        heard = zip(sayings, (it().hearers[0] for it in told), strict=True)
        answers = [
            QuestionAnswer(
                claim=it.claim.text, lie=it.is_lie, believed=by.believed, confidence=by.confidence
            )
            for it, by in heard
        ]
        return QuestionResult(event.id, answers, evaded)

    return result
