"""Reading and showing times. Every time in a course is kept in UTC."""

import re
import sys
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

_ZONE_NAME = re.compile(r"\s+(?![AaPp][Mm]$)([A-Za-z][\w/+-]*)$")
# Left to itself, dateutil reads UTC+2 as POSIX does: two hours *behind* UTC.
_BEFORE_OFFSET = re.compile(r"(UTC|GMT)\s*(?=[+-]\d)")


def parse_time(text: str) -> datetime:
    """Read a time that ends in an offset, in a zone's name, or in neither, which means UTC."""
    clock, *name = _ZONE_NAME.split(_BEFORE_OFFSET.sub("", text.strip()))
    try:
        time = parser.parse(clock, default=datetime.min, tzinfos=_zone)
        if time.year == datetime.min.year:
            raise ValueError("It has no year.")
        zone = time.tzinfo or _zone(name[0] if name else "UTC", None)
        return time.replace(tzinfo=zone).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise ValueError(
            f"{text!r} is not a time such as 2030-02-01 17:00:00 -0500. {error}"
        ) from error


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(name, offset)
    if name is None:
        return None
    if zone := tz.gettz("UTC" if name == "Z" else name):
        return zone
    raise ValueError(f"The zone {name} is unknown: give an offset, or a name like Europe/Paris.")


def lend_to_nbgrader() -> None:
    """Have nbgrader read times as we do. It takes -0500 for 500 seconds, and PST for UTC."""
    for module, reader in [("utils", _due_date), ("coursedir", _stamp), ("apps.api", _stamp)]:
        if loaded := sys.modules.get(f"nbgrader.{module}"):
            vars(loaded)["parse_utc"] = reader


def _due_date(time: str | datetime | None) -> datetime | None:
    if isinstance(time, str):
        time = parse_time(time)
    return time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time


def _stamp(text: str) -> datetime | None:
    """One student's bad timestamp must not break the formgrader's list. Grading reports it."""
    try:
        return _due_date(text)
    except ValueError:
        return None


def stamp(time: datetime) -> str:
    """Return a time as nbgrader writes it in ``timestamp.txt``."""
    return f"{time.replace(tzinfo=None)} UTC"


def show(time: datetime) -> str:
    """Return a time for people to read."""
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"
