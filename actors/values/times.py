"""Story time, kept as epoch milliseconds."""

from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
DAY_MS = timedelta(days=1) // MILLISECOND
FIRST_MS = (datetime.min.replace(tzinfo=UTC) - EPOCH) // MILLISECOND
LAST_MS = (datetime.max.replace(tzinfo=UTC) - EPOCH) // MILLISECOND


def to_ms(time: object) -> int:
    """Read ISO 8601 (UTC if it has no zone), a datetime or epoch milliseconds."""
    if isinstance(time, date):
        time = time.isoformat()
    if isinstance(time, str):
        moment = datetime.fromisoformat(time.strip().upper())
        time = (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // MILLISECOND
    if isinstance(time, bool) or not isinstance(time, int | float):
        raise ValueError(time)
    if not FIRST_MS <= time <= LAST_MS:
        raise ValueError(time)
    return round(time)


def zone_of(time: object) -> int:
    """How many milliseconds ahead of UTC a time is written."""
    try:
        moment = (
            time
            if isinstance(time, datetime)
            else datetime.fromisoformat(time.strip().upper() if isinstance(time, str) else "")
        )
    except ValueError:
        return 0
    return (moment.utcoffset() or timedelta()) // MILLISECOND


def on_the_clock(ms: int, zone_ms: int) -> str:
    """As in `2025-01-02 07:00`."""
    return to_iso(max(FIRST_MS, min(LAST_MS, ms + zone_ms)))[:16].replace("T", " ")


def is_date(time: object) -> bool:
    """Whether a time that `to_ms` reads is a whole day, with no time of day."""
    try:
        date.fromisoformat(
            time.isoformat() if isinstance(time, date) else str(time).strip().upper()
        )
    except ValueError:
        return False
    return True


@lru_cache(maxsize=4096)
def to_iso(ms: int) -> str:
    moment = (EPOCH + ms * MILLISECOND).replace(tzinfo=None)
    return moment.isoformat(timespec="milliseconds" if ms % 1000 else "seconds") + "Z"
