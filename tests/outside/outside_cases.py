"""Case files for kernels.c, functions.py and executors.py."""

from pathlib import Path

HERE = Path(__file__).parent
REFERENCE = ["--reference", f"{HERE}/functions.py:reference"]
TORCH = ["--reference", "torch"]
PLUGIN = ["-p", f"{HERE}/executors.py"]


def function(name):
    return ["--target", f"python:{HERE}/functions.py:{name}"]


def tensor(*shape, name=None, dtype="fp32", values=(-5, 5)):
    return {"name": name, "type": "tensor", "dtype": dtype, "shape": shape, "range_values": values}


def attr(dtype, value, name=None, type="attr"):
    return {"name": name, "type": type, "dtype": dtype, "range_values": value}


def items(dtype, *values):
    return [attr(dtype, value, type="attrs") for value in values]


def softmax(fault, shape=(3, 13), values=(-5, 5), **fields):
    inputs = [tensor(*shape, name="x", values=values), attr("string", fault, "fault")]
    return {"aclnn_name": "RowSoftmax", "api_type": "plain", "inputs": inputs} | fields


def outcome(entry):
    return entry.get("fault", entry["status"])


def check(report, rows, *options):
    """Runs rows of a case, its outcome, and any words of its message. Returns the report's entries."""
    cases = [case | {"id": number} for number, (case, *_) in enumerate(rows)]
    entries = report(cases, *options, status=int(any(row[1] != "passed" for row in rows)))
    wrong = [
        (entry["id"], expected, words, outcome(entry), entry.get("message"))
        for entry, (_, expected, *words) in zip(entries, rows, strict=True)
        if outcome(entry) != expected or not all(each in entry.get("message", "") for each in words)
    ]
    assert not wrong, "\n".join(map(str, wrong))
    return entries
