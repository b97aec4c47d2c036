"""Which cases run: filters, ATK's options and shards."""

import json

import pytest


@pytest.fixture
def listed(command, tmp_path):
    dtypes = ["fp16", "fp32", "int8"]
    cases = [
        {"id": 100 + i, "name": "sqrt", "inputs": [{"dtype": dtypes[i % 3], "shape": [4 ** (i % 10) * 100]}]}
        for i in range(30)
    ]
    (tmp_path / "c.json").write_text(json.dumps(cases))

    def ids(*arguments):
        command("run", "c.json", "--list", "--json", "r.json", *arguments)
        return [case["id"] - 100 for case in json.loads((tmp_path / "r.json").read_text())["cases"]]

    return ids


def test_atks_options(listed, tmp_path):
    assert listed("-s", "2", "-e", "5") == [2, 3, 4]
    assert listed("-wl", "[101, [104, 107], [105, 106], [120, 120]]") == [1, 4, 5, 6]
    assert listed("-wl", "[]") == []
    (tmp_path / "skip.json").write_text("[[101, 129]]\n")
    assert listed("-bl", "skip.json") == [0, 29]
    drawn = listed("-rn", "7")
    assert len(set(drawn)) == 7
    assert drawn == listed("-rn", "7") != listed("-rn", "7", "--seed", "1")
    assert len(listed("-rn", "99")) == 30


def test_atks_long_spellings(listed):
    assert listed("--start", "2", "--end=5", "--devices", "0", "-tk", "accuracy") == [2, 3, 4]
    assert listed("--white_list", "[[101, 105]]", "--black_list", "[102]", "--task", "run") == [1, 3, 4]


def test_the_task_run_is_judged(command, tmp_path, plugin):
    (tmp_path / "c.json").write_text(
        json.dumps([{"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [3]}]}])
    )
    assert "1 failed" in command("run", "c.json", "--task", "run", *plugin("drops_tail"), status=1).stdout


def test_dtypes_and_operators(listed):
    assert listed("--dtype", "float16, INT8", "-e", "6") == [0, 2, 3, 5]
    assert listed("--op", "select") == []


def test_shards_are_a_partition_of_even_cost(listed):
    shards = [listed("--shard", f"{i}/3") for i in range(3)]
    assert sorted(i for shard in shards for i in shard) == list(range(30))
    costs = [sum(4 ** (i % 10) for i in shard) for shard in shards]
    assert max(costs) < 1.01 * min(costs)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--shard", "3/3"],
        ["--dtype", "fp33"],
        ["--standard", "ulp:"],
        ["--timeout", "-1"],
        ["--task", "speed"],
        ["-wl", "[[3, 1]]"],
        ["--op", "conv"],
        ["--devices", "0,1"],
        ["--list=yes"],
    ],
)
def test_a_bad_value_is_named(command, arguments):
    assert arguments[0] in command("run", *arguments, status=2).stderr


def test_the_performance_task_times(command, root):
    assert (
        "GB/s"
        in command("run", root / "examples/cases.json", "--id", "0", "--task", "performance_e2e").stdout
    )


def test_shards_of_other_data_are_not_merged(command, tmp_path):
    for shard in range(2):
        case = {"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [3], "range_values": [0, 1 + shard]}]}
        (tmp_path / "c.json").write_text(json.dumps([case, case]))
        command("run", "c.json", "--shard", f"{shard}/2", "--json", f"{shard}.json")
    command("merge", "0.json", "1.json", status=2)
