"""Reading an ATK design file. Whatever is wrong in it is refused here, by its key."""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import checked_yaml
from .checked_yaml import Place
from .drawing import USUAL_SIZES, Chooser, Shapes, Span, Spans
from .generating import MOST_CASES

MOST_VALUES = 4096  # of one chooser
BOUNDARIES = ("has_empty", "has_infnan", "has_scalar", "has_lower_border", "has_upper_border")
GROUPS = ("inputs", "method_inputs", "tensor_input")
_LABELS = ("name", "aclnn_name", "api", "version", "api_type", "aclnn_api_type", "expected_error_msg")
_KEYS = (
    *_LABELS,
    *GROUPS,
    *("generate", "dtype_numbers", "extra_numbers", "shape_distributions", "size_distributions"),
    *("compute_times", "standard", "backward", "outputs"),
)
_INPUT_KEYS = (
    *("name", "type", "required", "backward", "dtypes", "ranges", "shapes", "tuple_numbers", "boundary"),
    *("align_32B", "outlier_values"),
)
_TYPES = [kind + form for kind in ("tensor", "scalar", "attr") for form in ("", "s", "_tuple")]
_WORDS = ("inf", "+inf", "-inf", "nan", "null", "default")


@dataclass
class Input:
    place: Place
    fields: dict[str, Any]  # copied to every case
    dtypes: Chooser
    valid: Chooser
    invalid: Chooser
    shapes: Shapes | None  # only a tensor has them
    lengths: Spans | None  # only a list has them
    boundaries: list[str]
    varies_alignment: bool


@dataclass
class Design:
    place: Place
    fields: dict[str, Any]  # copied to every case
    groups: dict[str, list[Input]]
    generator: str
    dtype_numbers: int
    extra_numbers: int | None  # None is all
    quotas: list[tuple[int, float]]  # the least number of elements, and the share of cases that have it


def _enumerated(chooser: Place) -> list[Place]:
    if not chooser["range"]:
        return chooser["range"].expected("[first, last], since there is a step") if chooser["step"] else []
    first, last = (end.number() for end in chooser["range"].items(2))
    step = chooser["step"].otherwise(1).number(0)
    if step == 0 or not 0 <= last - first <= sys.float_info.max or (last - first) / step >= MOST_VALUES:
        chooser["range"].refuse(f"with a step of {step} does not have from 1 to {MOST_VALUES} values")
    count = math.floor((last - first) / step + 1e-9) + 1
    return [Place(first + i * step, chooser.file, chooser["range"].key) for i in range(count)]


def _weights(chooser: Place, listed: int, random: int) -> list[float] | None:
    ratio, weights = chooser["custom_dist_ratio"], chooser["weights"]
    if not ratio:
        given = [float(each.number(0)) for each in weights.items(listed + random)] if weights.items() else []
        if math.isinf(sum(given)):
            weights.expected("numbers whose sum is finite")
        return given or None
    if weights.items():
        ratio.refuse("cannot be given together with weights")
    shares = []
    for group, count in zip(ratio.items(2), (listed, random), strict=True):
        *own, with_outliers = (each.number(0) for each in group.items(count + 1))
        shares += [share + with_outliers / count for share in own]
    if abs(sum(shares) - 1) > 0.011:
        ratio.refuse(f"has shares that sum to {sum(shares):g}; expected 1")
    return shares


def _chooser(place: Place, read: Callable[[Place], Any], default: list[Any], *more_keys: str) -> Chooser:
    """It has no values only if the file says `values: []`, or the default has none."""
    if place and not isinstance(place.value, dict):
        place.expected("a chooser, such as {values: [...]}")
    place.mapping(("values", "weights", "range", "step", *more_keys))
    listed, random = place["values"].items() + _enumerated(place), place["random_types"].items()
    if len(listed) + len(random) > MOST_VALUES:
        place.refuse(f"has over {MOST_VALUES} values")
    values = [*map(read, listed), *map(_normal, random)]
    weights = _weights(place, len(listed), len(random))
    if not values and not place["values"]:
        return Chooser(default)
    return Chooser(values, weights).among([weight > 0 for weight in weights]) if weights else Chooser(values)


def _filled(chooser: Chooser, place: Place) -> Chooser:
    if not chooser.values:
        place.refuse("has no values to choose from")
    return chooser


def _spans(place: Place, most: int, default: list[Span]) -> Spans:
    def span(each: Place) -> Span:
        ends = [end.integer(0, most) for end in (each.items() if isinstance(each.value, list) else [each])]
        if len(ends) not in (1, 2) or ends[0] > ends[-1]:
            each.expected("an integer, or [least, most]")
        return ends[0], ends[-1]

    chooser = _filled(_chooser(place, span, default), place)
    return Spans(chooser.values, chooser.weights)


def _interval(place: Place, least: float = -math.inf) -> list[float]:
    ends = [end.number(least) for end in (place.items() if isinstance(place.value, list) else [place])]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        place.expected("[least, most]")
    return ends


def _normal(place: Place) -> dict[str, Any]:
    if place.mapping(("name", "mean", "std"))["name"].value != "nd":
        place["name"].expected("nd")
    mean, std = place["mean"].otherwise([-100, 100]), place["std"].otherwise([1, 25])
    return {"name": "nd", "mean": _interval(mean), "std": _interval(std, 0)}


def _constant(place: Place, kind: str) -> Any:
    value = place.otherwise("null").value
    if isinstance(value, str) and value.lower() in _WORDS:
        return value
    if kind == "text":
        return place.text()
    if kind == "truth":
        return place.truth(False)
    if isinstance(value, bool | float) or (kind == "any" and isinstance(value, str)):
        return value
    return place.number()


def _range(place: Place, kind: str) -> Any:
    if isinstance(place.value, dict):
        return _normal(place)
    if not isinstance(place.value, list):
        return _constant(place, kind)
    if len(place.value) == 1 or list(map(type, place.value)) == [bool, bool]:
        return [_constant(each, kind) for each in place.items()]
    if len(place.value) != 2 or kind == "text":
        place.expected("one value or two numbers; a list takes the type attrs, and tuple_numbers")
    return _interval(place)


def _kind(dtypes: list[str], is_tensor: bool) -> str:
    """What the values of an input must be."""
    if is_tensor:
        return "number"
    kinds = {"string": "text", "str": "text", "bool": "truth", "attr_bool": "truth", "non_param": "any"}
    found = {kinds.get(dtype.lower(), "number") for dtype in dtypes}
    return found.pop() if len(found) == 1 else "any"


def _shapes(place: Place) -> Shapes:
    sizes, numbers = place["dim_values"], place["dim_numbers"]
    if isinstance(sizes.value, list) and sizes.value:
        axes = [_spans(axis, 2**61, USUAL_SIZES) for axis in sizes.items()]
        ranks = _spans(numbers, 16, [(len(axes), len(axes))])
        if ranks.ends[1] > len(axes):
            sizes.refuse(f"has choosers for {len(axes)} axes, but dim_numbers goes up to {ranks.ends[1]}")
    else:
        axes, ranks = [_spans(sizes, 2**61, USUAL_SIZES)] * 16, _spans(numbers, 16, [(1, 8)])
    return Shapes(ranks, axes, place["max_length"].otherwise(2**32).integer(1, 2**61))


def _input(place: Place) -> Input:
    type_ = place.mapping(_INPUT_KEYS)["type"].value
    if type_ not in _TYPES:
        place["type"].expected(f"one of {', '.join(_TYPES)}")
    is_tensor = type_.startswith("tensor")
    dtypes = _filled(_chooser(place["dtypes"], Place.text, []), place["dtypes"])
    kind, ranges = _kind(dtypes.values, is_tensor), place["ranges"].mapping(("valid", "invalid"))
    usual = [] if kind == "text" else [{"name": "nd", "mean": [-100, 100], "std": [1, 25]}]
    keys = ("random_types", "custom_dist_ratio")
    valid = _filled(_chooser(ranges["valid"], lambda each: _range(each, kind), usual, *keys), ranges["valid"])
    special = [["inf"], ["-inf"], ["nan"]]
    invalid = _chooser(ranges["invalid"], lambda e: _range(e, kind if is_tensor else "any"), special, *keys)
    shapes = place["shapes"].mapping(("dim_numbers", "dim_values", "max_length"))
    switches = place["boundary"].mapping(BOUNDARIES)
    boundaries = [name for name in BOUNDARIES if switches[name].truth(True) and is_tensor]
    outliers = place["outlier_values"]
    fields = {
        "name": place["name"].text() if place["name"] else None,
        "type": type_,
        "required": place["required"].truth(True),
        "backward": place["backward"].truth(True) and is_tensor,
        "outlier_values": [each.number() for each in outliers.items(2)] if outliers else None,
    }
    return Input(
        place,
        fields,
        dtypes,
        valid,
        invalid,
        _shapes(shapes) if is_tensor else None,
        _spans(place["tuple_numbers"], 4096, [(1, 4)]) if type_.endswith(("s", "_tuple")) else None,
        [name for name in boundaries if name != "has_infnan" or invalid.values],
        place["align_32B"].truth(False),
    )


def _quotas(place: Place) -> list[tuple[int, float]]:
    pairs = [each.items(2) for each in place.otherwise([[0, 1]]).items()]
    quotas = [(least.integer(0, 2**61), float(share.number(0))) for least, share in pairs]
    if not quotas or sum(share for _, share in quotas) > 1.011:
        place.expected("pairs of [elements, share] whose shares sum to 1 at most")
    return quotas


def _copied(place: Place, default: Any = None) -> Any:
    try:
        return json.loads(json.dumps(place.otherwise(default).value))
    except TypeError:
        place.expected("what JSON can hold")


def extra_numbers(place: Place) -> int | None:
    if str(place.otherwise("all").value).lower() == "all":
        return None
    if not str(place.value).isdecimal():
        place.expected("a count, or all")
    return place.integer(0, MOST_CASES)


def read(path: str) -> Design:
    top = checked_yaml.read(path).mapping(_KEYS)
    if top["size_distributions"]:
        top["size_distributions"].refuse("has no known meaning; use shape_distributions")
    if not top["name"] and not top["aclnn_name"]:
        top["name"].expected("the operator's name, there or in aclnn_name")
    if isinstance(top["version"].value, int | float):
        top.value["version"] = str(top["version"].value)
    fields: dict[str, Any] = {key: top[key].text() for key in _LABELS if top[key]}
    fields |= {key: _copied(top[key]) for key in ("outputs", "compute_times") if top[key]}
    fields["backward"] = top["backward"].truth(False)
    standard = top["standard"].mapping(("acc", "perf", "mem"))
    usual = {"acc": "default", "perf": "not_key", "mem": 1.1}
    fields["standard"] = {key: _copied(standard[key], default) for key, default in usual.items()}
    places = {group: top[group].items() for group in GROUPS[:2]}
    places["tensor_input"] = [top["tensor_input"]] if top["tensor_input"] else []
    if not any(places.values()):
        top["inputs"].expected("a list of inputs")
    return Design(
        top,
        fields,
        {group: list(map(_input, inputs)) for group, inputs in places.items() if inputs},
        top["generate"].otherwise("default").text(),
        top["dtype_numbers"].otherwise(20).integer(0, MOST_CASES),
        extra_numbers(top["extra_numbers"]),
        _quotas(top["shape_distributions"]),
    )
