"""The stated limits. Input past one is `too_large`."""

from .errors import TooLargeError

FILE_BYTES = 32 * 2**20
FILE_VALUES = 2_000_000
"""Values in a scenario file, with each alias counted as what it stands for."""
MESSAGE_BYTES = 16 * 2**20
TEXT_CHARS = 16 * 2**20
ID_CHARS = 200
CLAIM_CHARS = 10_000
LIST_ITEMS = 250_000
NESTING = 64
CAST = 100_000
HOLDINGS_PER_WRITE = 250_000
WRITE_BYTES = 128 * 2**20
"""Both a request, and what it makes. `sizes.py` says how they are counted."""
THINKS_DEPTH = 6
DEFINITIONS = 2_000
"""Of each kind, such as rules."""
CLAUSES = 32
MATCHES = 200_000
"""What one character may try, to follow one write."""
CONCLUSIONS = 10_000
GROUNDS = 256
"""For one claim in one mind."""
OPTIONS = 10_000
"""Of one character at a time."""
REACTIONS = 100
"""Of one character to one round of reactions. Without it, those in a crowd multiply each round."""
CASTING = 200
"""Values of all roles. Each is checked by reading the whole file with it."""
VECTOR_NUMBERS = 16_384
KEPT_ATTEMPTS = 10_000
"""The newest so many attempt ids outlive `compact`."""
PROOF_LINKS = 5_000
PROOF_DEPTH = 40


def is_too_deep() -> str:
    """The end of a sentence about some input."""
    return f"is nested deeper than the limit of {NESTING} levels."


def at_most(most: int, count: int, what: str, repair: str = "") -> None:
    if count > most:
        raise TooLargeError(f"{count:,} {what} is past the limit of {most:,}. {repair}".strip())
