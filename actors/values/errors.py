"""The errors that users see, one class per kind."""

import difflib
import itertools
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

KeyPath = tuple[str | int, ...]


class EvenfallError(Exception):
    """The base of every error that Evenfall raises. `kind` is its name on the wire."""

    kind: ClassVar[str]
    path: KeyPath = ()
    """Where in the request the fault lies, so that a scenario file can name the line."""
    # For code, which never reads a message. They are plain text, so a pickle names no other class.
    missing: str | None = None
    """A name that nothing declares."""
    missing_kind: str | None = None
    """What that name should have been, such as `character`."""
    suggestion: str | None = None
    """The word that was probably meant."""
    faults: tuple[str, ...] = ()
    """The parts of a message that names several faults."""


class InvalidError(EvenfallError):
    """Input of the wrong shape, or out of range."""

    kind = "invalid"


class NotFoundError(EvenfallError):
    """Something undeclared or missing."""

    kind = "not_found"


class ConflictError(EvenfallError):
    """An id, a name, a version or an attempt that is already taken by something else."""

    kind = "conflict"


class StaleError(EvenfallError):
    """A rewind has overtaken the write."""

    kind = "stale"


class RefusedError(EvenfallError):
    """A rule of the world forbids it: a full room, a locked door."""

    kind = "refused"


class TooLargeError(EvenfallError):
    """Input past a stated limit."""

    kind = "too_large"


class HookFailedError(EvenfallError):
    """A user's hook raised, returned nonsense or took too long."""

    kind = "hook_failed"


class StorageError(EvenfallError):
    """The file cannot be opened, read or written."""

    kind = "storage"
    is_closed = False
    """Whether all that is wrong is that the world has closed."""


BY_KIND = {cls.kind: cls for cls in EvenfallError.__subclasses__()}


class Problem(NamedTuple):
    """One fault in some input.

    With `of_key`, the text continues a sentence begun by the key; with `names_key`, it has the key.
    """

    path: KeyPath
    text: str
    kind: str = "invalid"
    of_key: bool = False
    names_key: bool = False
    missing: str | None = None
    missing_kind: str | None = None
    suggestion: str | None = None

    def sentence(self, *, indices: bool = True) -> str:
        words: list[str] = []
        for part in self.path[:-1] if self.names_key else self.path:
            if isinstance(part, str):
                words.append(quoted(part)[1:-1])
            elif indices and words:
                words[-1] += f"[{part}]"
        text = self.text
        if self.of_key:
            subject = words.pop() if words else "the input"
            listed = not indices and self.path and isinstance(self.path[-1], int)
            text = f"an entry of {subject} {text}" if listed else f"{subject} {text}"
        return f"{', '.join(words)}: {text}" if words else text


def is_required(*path: str | int) -> Problem:
    return Problem(path, "is required.", of_key=True)


def declared_twice(name: str, *path: str | int) -> Problem:
    return Problem(path, f"{quoted(name)} is declared twice.")


class ProblemsError(Exception):
    """Carries every fault found so far up through nested input."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = problems

    def under(self, key: str | int) -> list[Problem]:
        return [problem._replace(path=(key, *problem.path)) for problem in self.problems]

    def error(self) -> EvenfallError:
        return summed_up(self.problems, [problem.sentence() for problem in self.problems])


def summed_up(problems: Sequence[Problem], lines: Sequence[str], most: int = 50) -> EvenfallError:
    """One error for many problems: of their kind if they share one, with the first's fields."""
    kinds = {problem.kind for problem in problems}
    kind = "too_large" if "too_large" in kinds else kinds.pop() if len(kinds) == 1 else "invalid"
    more = [f"… and {len(lines) - most} more."] if len(lines) > most else []
    faults = (*lines[:most], *more)
    error = reworded(problems[0]._replace(kind=kind), "\n".join(faults))
    error.faults = faults
    return error


def reworded(fault: EvenfallError | Problem, text: str) -> EvenfallError:
    """An error of the same kind and fields, with a message that may add a place."""
    error = BY_KIND[fault.kind](text)
    error.missing, error.missing_kind = fault.missing, fault.missing_kind
    error.suggestion = fault.suggestion
    return error


def problem_of(error: EvenfallError, *path: str | int) -> Problem:
    return Problem(
        path=(*path, *error.path),
        text=str(error),
        kind=error.kind,
        missing=error.missing,
        missing_kind=error.missing_kind,
        suggestion=error.suggestion,
    )


def note_problem(problems: list[Problem], problem: Problem) -> None:
    """Checking stops at input that is too large, and once there is more than anyone will read."""
    problems.append(problem)
    if problem.kind == "too_large" or len(problems) >= 100:
        raise ProblemsError(problems)


class Within:
    """Notes where in a request an error raised inside belongs, or adds it to `problems`."""

    __slots__ = ("path", "problems")

    def __init__(self, path: KeyPath, problems: list[Problem] | None = None) -> None:
        self.path, self.problems = path, problems

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, EvenfallError):
            return False
        error.path = (*self.path, *error.path)
        if self.problems is not None:
            note_problem(self.problems, problem_of(error))
        return self.problems is not None


def clip(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def placed(place: str, text: str) -> str:
    """A message after its file and line. A scenario given as a mapping has neither."""
    return f"{place}: {text}" if place else text


def quoted(text: str) -> str:
    return repr(clip(str.__str__(text)))


def closest(word: str, known: Iterable[str]) -> str | None:
    folded = {name.casefold(): name for name in sorted(itertools.islice(known, 2000))}
    typed = word[:80].casefold()
    letters = set(typed)
    likely = sorted(folded, key=lambda name: len(letters.symmetric_difference(name)))[:12]
    close = difflib.get_close_matches(typed, likely, n=1, cutoff=0.66)
    return folded[close[0]] if close else None


def suggesting(meant: str | None, otherwise: str = "") -> str:
    """The likely repair, as a sentence with a leading space."""
    if meant is not None:
        return f" Did you mean {quoted(meant)}?"
    return f" {otherwise}" if otherwise else ""


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    return suggesting(closest(word, known), otherwise)


def no_such(what: str, word: str, known: Iterable[str], otherwise: str = "") -> NotFoundError:
    meant = closest(word, known)
    error = NotFoundError(f"there is no {what} {quoted(word)}.{suggesting(meant, otherwise)}")
    error.missing, error.missing_kind, error.suggestion = str.__str__(word), what, meant
    return error
