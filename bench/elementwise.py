"""sqrt and channel_shuffle, into buffers that are already in memory."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import opsmith
import torch

from bench.native import copy_seconds
from bench.timing import Cell, Contender, as_numpy, race

IMAGES = [(32, 120, 28, 28), (8, 240, 14, 14), (64, 480, 28, 28)]
TORCH_NAMES = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "fp64": "float64"}


def tensor_of(array: Any) -> torch.Tensor:
    is_bfloat16 = array.dtype == ml_dtypes.bfloat16
    return (
        torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
        if is_bfloat16
        else torch.from_numpy(array)
    )


def is_root(name: str, result: Any, expected: Any) -> bool:
    """Opsmith's real roots must be exact. The peers' need not be, and NumPy takes small integers to fp16."""
    got = as_numpy(result).astype(expected.dtype)
    if name == "opsmith" and expected.dtype.kind != "c":
        return bool(np.array_equal(got, expected))
    return bool(np.allclose(got[::101], expected[::101], rtol=1e-6 if name == "opsmith" else 1e-2))


def race_sqrt(dtype: Any, power: int) -> Cell:
    some = np.random.default_rng(0).uniform(0, 250, 100_003)
    x = np.resize((some - 1j * some[::-1] if dtype == np.complex64 else some).astype(dtype), 1 << power)
    out = np.ones(len(x), np.float32 if x.dtype.kind in "iu" else dtype)
    tensor, out_tensor = tensor_of(x), tensor_of(out)
    contenders: dict[str, Contender] = {
        "opsmith": lambda _: opsmith.sqrt(x, out=out),
        "numpy": lambda _: np.sqrt(x, out=out, dtype=out.dtype),
        "torch": lambda _: torch.sqrt(tensor, out=out_tensor),
    }
    expected = np.sqrt(x.astype(out.dtype)).astype(np.result_type(out.dtype, np.float32))
    seconds = race(contenders, expected, agrees=is_root)
    return Cell("sqrt", f"2^{power}", x.dtype.name, seconds, copy_seconds((x.nbytes + out.nbytes) // 2))


def sqrt() -> Iterator[Cell]:
    dtypes = [np.float16, ml_dtypes.bfloat16, np.float32, np.float64, np.int32, np.uint8, np.complex64]
    return (race_sqrt(dtype, power) for power, dtype in product([20, 25], dtypes))


def race_shuffle(x: Any, groups: int, *, into_out: bool) -> dict[str, float]:
    """torch.channel_shuffle has no `out`. So both allocate, or torch copies a permuted view into one."""
    tensor = torch.from_numpy(x)
    expected = torch.channel_shuffle(tensor, groups).numpy()
    if not into_out:
        return race(
            {
                "opsmith": lambda _: opsmith.channel_shuffle(x, groups),
                "torch": lambda _: torch.channel_shuffle(tensor, groups),
            },
            expected,
        )
    out = np.ones_like(x)
    permuted = tensor.unflatten(1, (groups, -1)).transpose(1, 2)
    target = torch.from_numpy(out).unflatten(1, (-1, groups))

    def by_torch(_: int) -> Any:
        target.copy_(permuted)
        return out

    return race(
        {"opsmith": lambda _: opsmith.channel_shuffle(x, groups, out=out), "torch": by_torch}, expected
    )


def random_image(shape: tuple[int, ...], dtype: str = "float32") -> Any:
    return np.random.default_rng(0).integers(0, 100, shape, np.int8).astype(dtype)


def channels_first() -> Iterator[Cell]:
    for shape, groups in product(IMAGES, [2, 3, 4, 8]):
        x = random_image(shape)
        yield Cell(
            "channels_first",
            str(shape),
            f"{groups} groups",
            race_shuffle(x, groups, into_out=True),
            copy_seconds(x.nbytes),
        )


def channels_last() -> Iterator[Cell]:
    for shape, groups in product(IMAGES, [2, 3, 4, 8]):
        x = random_image((shape[0], *shape[2:], shape[1])).transpose(0, 3, 1, 2)
        yield Cell(
            "channels_last",
            str(shape),
            f"{groups} groups",
            race_shuffle(x, groups, into_out=False),
            copy_seconds(x.nbytes),
        )


def shuffle_cases(path: Path) -> Iterator[Cell]:
    """The shapes of an ATK file of channel_shuffle cases, in both ways of calling."""
    for case in json.loads(path.read_bytes()):
        image, groups = case["inputs"]
        x = random_image(image["shape"], TORCH_NAMES.get(image["dtype"], image["dtype"]))
        for way, into_out in (("into out", True), ("allocating", False)):
            yield Cell(
                "shuffle_cases",
                f"case {case['id']}",
                way,
                race_shuffle(x, groups["range_values"], into_out=into_out),
            )
