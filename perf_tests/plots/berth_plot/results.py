"""Reads result files. A number that cannot be drawn, such as zero or inf, becomes None."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any, Callable, Hashable, Iterable, TypeVar

FORMAT = 1
MAX_BYTES = 16 << 20
MAX_DEPTH = 16
FEWEST_SAMPLES = 6  # Fewer give no 95% interval.
STATUSES = ("ok", "unsupported", "invalid", "failed")
RATES = {
    "flops_per_second": "GFLOP/s",
    "bytes_per_second": "GB/s",
    "points_per_second": "Gpoints/s",
}

Key = TypeVar("Key", bound=Hashable)


class PlotError(Exception):
    """Its message is for the user."""


@dataclass(frozen=True)
class Time:
    """Seconds. The bounds are the confidence interval, or in an older file the samples' range."""

    median: float
    lower: float
    upper: float
    confident: bool


@dataclass(frozen=True)
class Row:
    source: str  # The file's name, if there are several.
    device: str
    case: str
    implementation: str
    status: str
    time: Time | None
    rates: dict[str, float]  # In billions a second, by unit.
    series: str
    size: float | None
    density: float | None
    occupancy: float | None
    threads: float | None

    def named(self, text: str) -> str:
        """The text, with the file if there is more than one."""
        return f"{text} ({self.source})" if self.source else text


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _field(fields: dict[str, Any], name: str, kind: type, word: str) -> Any:
    value = fields.get(name)
    if value is not None and not isinstance(value, kind):
        raise PlotError(f"'{name}' must be a JSON {word}, but is {json.dumps(value)[:40]}")
    return value


def _text(fields: dict[str, Any], name: str, required: bool = False) -> str:
    value: str | None = _field(fields, name, str, "string")
    if value is None and required:
        raise PlotError(f"it lacks '{name}', which results have")
    return value or ""


def _number(fields: dict[str, Any], name: str) -> float | None:
    value: float | None = _field(fields, name, float, "number")
    return value if value is not None and 1e-15 <= value <= 1e21 else None


def _time(fields: dict[str, Any]) -> Time | None:
    median = _number(fields, "median_seconds")
    if fields["status"] != "ok" or median is None:
        return None
    for low, high in ("lower_seconds", "upper_seconds"), ("min_seconds", "max_seconds"):
        lower, upper = _number(fields, low), _number(fields, high)
        if lower and upper and lower <= median <= upper:
            return Time(median, lower, upper, (_number(fields, "samples") or 0) >= FEWEST_SAMPLES)
    return Time(median, median, median, False)


def _series_and_size(fields: dict[str, Any], older: bool) -> tuple[str, float | None]:
    """An older file names no series, but a case like `scan/float/2^20` implies one."""
    series, size = _text(fields, "series"), _number(fields, "size")
    named = re.fullmatch(r"(.+)/(?:2\^([0-5]?[0-9])|([1-9][0-9]{0,17}))", fields["case"])
    if series or not named or "density" in fields or not older:
        return series, size
    return named[1], size or float(2 ** int(named[2]) if named[2] else named[3])


def _row(fields: object, source: str, device: str, older: bool) -> Row:
    if not isinstance(fields, dict):
        raise PlotError("it is no JSON object")
    case, implementation, status = (
        _text(fields, name, required=True) for name in ("case", "implementation", "status")
    )
    if status not in STATUSES:
        raise PlotError(f"'status' must be one of {', '.join(STATUSES)}, but is {status[:40]!r}")
    time = _time(fields)
    rates = {unit: _number(fields, name) for name, unit in RATES.items()}
    series, size = _series_and_size(fields, older)
    return Row(
        source=source,
        device=device,
        case=case,
        implementation=implementation,
        status=status,
        time=time,
        rates={unit: rate / 1e9 for unit, rate in rates.items() if rate and time},
        series=series,
        size=size,
        density=_number(fields, "density"),
        occupancy=_number(fields, "occupancy"),
        threads=_number(fields, "threads"),
    )


def _too_deep(value: object, levels: int = MAX_DEPTH) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_too_deep(member, levels - 1) for member in members)


def _document(contents: bytes) -> dict[str, Any]:
    if len(contents) > MAX_BYTES:
        raise PlotError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
    if not contents.strip():
        raise PlotError("it is empty")
    deep = PlotError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        document = json.loads(contents, parse_int=float)
    except RecursionError:
        raise deep from None
    except ValueError as error:
        raise PlotError(f"it is not JSON, or is damaged or cut short: {error}") from None
    if not isinstance(document, dict):
        raise PlotError("it is not the JSON that berth-bench --json writes")
    if _too_deep(document):
        raise deep
    return document


def parse(contents: bytes, source: str = "") -> list[Row]:
    document = _document(contents)
    version = _field(document, "format", float, "number")
    results = _field(document, "results", list, "array")
    if version is not None and version != FORMAT:
        advice = "; use a newer one" if version > FORMAT else ""
        raise PlotError(f"it has format {version:g}, and this berth-plot reads {FORMAT}{advice}")
    if version is None or results is None:
        raise PlotError("it lacks 'format' or 'results', so berth-bench did not write it")
    device = _text(document, "device")
    if _text(_field(document, "options", dict, "object") or {}, "cache") == "cold":
        device += ", cold cache"
    rows: list[Row] = []
    for fields in results:
        try:
            rows.append(_row(fields, source, device, older="options" not in document))
        except PlotError as error:
            raise PlotError(f"result {len(rows) + 1}: {error}") from None
    return rows


def read(path: str, source: str = "") -> list[Row]:
    try:
        with open(path, "rb") as file:
            return parse(file.read(MAX_BYTES + 1), source)
    except OSError as error:
        raise PlotError(f"{path}: cannot read it: {error.strerror}") from None
    except PlotError as error:
        raise PlotError(f"{path}: {error}") from None
