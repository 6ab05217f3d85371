"""Keep the local calendar of times that were written with offsets from UTC."""

import polars as pl

_ABBREVIATIONS = {
    **{"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2},
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
# One zone for each common rule that a whole number of hours cannot express.
_ZONES = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Anchorage", "America/Halifax", "America/St_Johns", "America/Mexico_City"),
    *("America/Sao_Paulo", "America/Santiago", "Europe/London", "Europe/Berlin", "Europe/Paris"),
    *("Europe/Athens", "Europe/Istanbul", "Europe/Moscow", "Africa/Cairo", "Asia/Jerusalem"),
    *("Asia/Tehran", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Yangon", "Australia/Darwin"),
    *("Australia/Adelaide", "Australia/Sydney", "Pacific/Auckland"),
)


def minutes_east(offset: str | None) -> int | None:
    """Read an offset such as -03:30 or +01, or an abbreviation such as EDT."""
    if offset is None or offset.isalpha():
        return 60 * _ABBREVIATIONS[offset.lower()] if offset else None
    hours, minutes = divmod(int(offset[1:].replace(":", "").ljust(4, "0")), 100)
    return (60 * hours + minutes) * (-1 if offset[0] == "-" else 1)


def in_zone(local: pl.Series, minutes: pl.Series) -> pl.Series:
    """Place wall-clock times in a zone that has all their offsets, or failing that in UTC.

    In UTC, a midnight in Berlin would fall on the day before, and so in another month.
    """
    shift = (minutes * 60_000).cast(pl.Duration("ms")).cast((local - local).dtype)
    instants = (local - shift).dt.replace_time_zone("UTC")
    hours, rest = divmod(minutes.drop_nulls()[0], 60)
    if minutes.drop_nulls().n_unique() == 1 and not rest and -12 <= hours <= 14:
        return instants.dt.convert_time_zone(f"Etc/GMT{-hours:+d}") if hours else instants

    def agrees(zone: str, step: int) -> bool:
        there = instants.gather_every(step).dt.convert_time_zone(zone)
        return (there.dt.replace_time_zone(None) == local.gather_every(step)).all()

    fitting = (zone for zone in _ZONES if agrees(zone, len(local) // 50 + 1) and agrees(zone, 1))
    return instants.dt.convert_time_zone(next(fitting, "UTC"))
