"""Case files for the tests of opsmith.testing."""

import json

from opsmith.testing import cases


def tensor(name, dtype, shape, values=(0, 9), **own):
    return {
        "name": name,
        "type": "tensor",
        "dtype": dtype,
        "shape": shape,
        "range_values": values,
        "opsmith": own,
    }


def attr(name, dtype, value):
    return {"name": name, "type": "attr", "dtype": dtype, "range_values": value}


def written_case(folder, op, *inputs, acc="single_bm", **fields):
    path = folder / "case.json"
    path.write_text(json.dumps([{"id": 7, "name": op, "standard": {"acc": acc}, "inputs": inputs, **fields}]))
    return cases(path)[0]
