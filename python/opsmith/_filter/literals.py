"""Python's, NumPy's and the table libraries' single values, as the library's literals."""

import datetime
import json
import math
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from opsmith._call import tensors

Unit = tuple[int, int, int]
"""As osm_unit: a meaning, and a step of seconds / parts."""

Extension = tuple[bytes, bytes]
"""The name and metadata of an Arrow extension type."""

PLAIN, EXACT, INSTANT, ZONED_INSTANT, DURATION, TIME_OF_DAY = range(6)
NO_UNIT: Unit = (PLAIN, 1, 1)
MOST_DIGITS = 38

_STEPS: dict[str, tuple[int, int]] = {"W": (604800, 1), "D": (86400, 1), "h": (3600, 1), "m": (60, 1)} | {
    name: (1, 1000**power) for power, name in enumerate(["s", "ms", "us", "ns", "ps", "fs", "as"])
}
_MAY_BE_NAN = (float, np.floating, np.datetime64, np.timedelta64, datetime.datetime)
_NUMPY_TIMES, _INTEGERS = (np.datetime64, np.timedelta64), (int, np.integer, np.bool_)
_MICROSECOND = datetime.timedelta(microseconds=1)
_EPOCH = datetime.datetime(1970, 1, 1)


TEXTS = (str, bytes)
TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


class Misread(TypeError):
    """A test that the column's library would answer only by misreading a value, and so is not asked."""


class Scaled(NamedTuple):
    value: float | bytes
    unit: Unit


class Unrounded(NamedTuple):
    """An int or Decimal that is compared exactly, by way of a float that depends on the comparison."""

    number: Any


def times_as_integers(times: Any, is_zoned: bool = False) -> tuple[Any, Unit]:
    """For an array or scalar of datetime64 or timedelta64. Months and years have no one length."""
    name, count = np.datetime_data(times.dtype)
    is_vague = name in ("Y", "M") or (name == "generic" and np.any(abs(times) > 0))
    if is_vague and times.dtype.kind == "m":
        raise TypeError(f"{times.dtype} has no fixed length; give the duration in days or less")
    if name not in _STEPS:
        name, count = "D", 1
        times = times.astype(f"{times.dtype.kind}8[D]")
    meaning = DURATION if times.dtype.kind == "m" else ZONED_INSTANT if is_zoned else INSTANT
    return times.view(np.int64), (meaning, count * _STEPS[name][0], _STEPS[name][1])


def of_polars_nanoseconds(series: Any) -> Iterator[Scaled | None]:
    zoned = ZONED_INSTANT if getattr(series.dtype, "time_zone", None) else INSTANT
    meaning = {"Time": TIME_OF_DAY, "Duration": DURATION}.get(type(series.dtype).__name__, zoned)
    unit = (meaning, *_STEPS["ns"])
    return (None if each is None else Scaled(each, unit) for each in series.to_physical())


def _numpy_time(value: Any, is_zoned: bool = False) -> Scaled:
    steps, unit = times_as_integers(value, is_zoned)
    return Scaled(math.nan if np.isnat(value) else int(steps), unit)


def _python_time(value: Any) -> Scaled:
    if hasattr(value, "to_datetime64"):  # pandas' have nanoseconds
        return _numpy_time(value.to_datetime64(), value.tzinfo is not None)
    if hasattr(value, "to_timedelta64"):
        return _numpy_time(value.to_timedelta64())
    if isinstance(value, datetime.timedelta):
        steps = value // _MICROSECOND
        if abs(steps) < 2**63:
            return Scaled(steps, (DURATION, 1, 10**6))
        # Only milliseconds reach so far, and half of one stands for any fraction.
        return Scaled(steps // 1000 * 2 + (steps % 1000 > 0), (DURATION, 1, 2000))
    if isinstance(value, datetime.time):
        if value.tzinfo is not None:
            raise TypeError("a time of day has a time zone, which no column has")
        since_midnight = datetime.datetime.combine(_EPOCH, value) - _EPOCH
        return Scaled(since_midnight // _MICROSECOND, (TIME_OF_DAY, 1, 10**6))
    if not isinstance(value, datetime.datetime):
        return Scaled((value - _EPOCH.date()).days, (INSTANT, *_STEPS["D"]))
    offset = value.utcoffset()
    since = value.replace(tzinfo=None) - _EPOCH - (offset or datetime.timedelta())
    return Scaled(since // _MICROSECOND, (INSTANT if offset is None else ZONED_INSTANT, 1, 10**6))


def exact(value: float | bytes) -> Scaled:
    return Scaled(value, (EXACT, 1, 1))


def _integer(value: int) -> object:
    if -(2**63) <= value < 2**63:
        return value
    if abs(value) < 10**MOST_DIGITS:
        return exact(b"%d" % value)
    return Unrounded(value)


def is_decimal(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("decimal"), "Decimal", ()))


def _decimal(value: Any) -> object:
    if not value.is_finite():
        return math.nan if value.is_nan() else float(value)
    if abs(value.adjusted()) > 1000 and value:
        raise ValueError(f"{value} is too large or small to be compared")
    return _integer(int(value)) if value == int(value) else exact(f"{value:f}".rstrip("0").encode())


def _arrow_scalar(value: Any) -> object:
    if _holds_periods(value):
        raise Misread("a period is compared only with periods of the same frequency")
    kind = str(value.type)
    unit = getattr(value.type, "unit", {"date32[day]": "D", "date64[ms]": "ms"}.get(kind))
    if value.is_valid and unit:  # Python's times have neither its range nor its nanoseconds
        zoned = ZONED_INSTANT if getattr(value.type, "tz", None) else INSTANT
        meaning = {"time3": TIME_OF_DAY, "time6": TIME_OF_DAY, "durat": DURATION}.get(kind[:5], zoned)
        return Scaled(value.value, (meaning, *_STEPS[unit]))
    builtin = value.as_py()
    return exact(builtin) if type(builtin) is float else native_literal(builtin)


def native_literal(value: Any) -> object:
    """None, a float, a small integer, a str, bytes, a Scaled or an Unrounded."""
    if value is None or type(value) in (float, str, Scaled):
        return value
    if isinstance(value, _NUMPY_TIMES):
        return _numpy_time(value)
    if isinstance(value, _INTEGERS):
        return _integer(int(value))
    if isinstance(value, str | bytes):
        return str.__str__(value) if isinstance(value, str) else bytes(value)
    if isinstance(value, float | np.floating) and np.result_type(value).itemsize <= 8:
        return exact(float(value))  # NumPy's scalars keep their precision, as they do there
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return _python_time(value)
    if is_decimal(value):
        return _decimal(value)
    if hasattr(value, "as_py"):
        return _arrow_scalar(value)
    if tensors.is_tensor(value):
        return native_literal(value.item())
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return None if np.ma.is_masked(value) else native_literal(value[()])
    if type(value).__name__ == "bfloat16":
        return exact(float(value))
    if value is getattr(sys.modules.get("pandas"), "NA", None):
        return None
    raise TypeError(f"a {type(value).__name__} cannot be compared; expected a number, a time or a string")


def is_null(value: Any) -> bool:
    """For a value as it was given."""
    if type(value) is str:
        return False
    is_marker = value is None or value is getattr(sys.modules.get("pandas"), "NA", None)
    return is_marker or np.ma.is_masked(value) or not getattr(value, "is_valid", True)


def is_nan(literal: Any) -> bool:
    """For a value as it was given, or as `native_literal` gives it. NaT counts."""
    value = literal.value if type(literal) is Scaled else literal
    return isinstance(value, _MAY_BE_NAN) and bool(value != value)


def is_time(literal: Any) -> bool:
    """For what `native_literal` gives."""
    return type(literal) is Scaled and literal.unit[0] >= INSTANT


def _holds_periods(scalar: Any) -> bool:
    return getattr(scalar.type, "extension_name", "") == "pandas.period"


def as_stored(value: Any, extension: Extension) -> object:
    """A value as the storage of an extension type holds it, where that is not the value itself."""
    name, metadata = extension
    if name not in (b"arrow.uuid", b"pandas.period"):
        return value
    if hasattr(value, "as_py"):
        if _holds_periods(value) and value.type.__arrow_ext_serialize__() == metadata:
            return value.as_py()
        value = value.as_py()
    if is_null(value) or is_nan(value):
        return None
    if name == b"arrow.uuid":
        if isinstance(value, str) and isinstance(value := as_uuid(value), str):
            raise Misread(f"it holds UUIDs, and {value!r:.60} is not one")
        return getattr(value, "bytes", value)
    frequency = json.loads(metadata)["freq"]
    if type(value).__name__ != "Period" or value.freqstr != frequency:
        raise Misread(f"it holds periods of {frequency}, and is compared only with a Period of that")
    return value.ordinal


def as_uuid(text: str) -> object:
    """The text itself, if it spells none."""
    import uuid  # slow to import, and rarely needed

    try:
        return uuid.UUID(text)
    except ValueError:
        return text
