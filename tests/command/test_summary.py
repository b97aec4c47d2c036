"""What a run says of its failures: their ids, and each smallest case once."""

import json
import re

import pytest


def sqrt(id, dtype="fp32", size=21, **fields):
    inputs = [{"dtype": dtype, "shape": [size], "range_values": [1, 100]}]
    return {"id": id, "name": "sqrt", "inputs": inputs, **fields}


def failing(id):
    return sqrt(id, expected_error_msg="no")


@pytest.fixture
def write(tmp_path):
    def to_file(name, cases):
        (tmp_path / name).write_text(json.dumps(cases))
        return name

    return to_file


def ids_in(output):
    return re.findall(r"^Failing .*", output, re.M)


def test_the_summary_names_the_ids_as_the_option_takes_them(command, write, tmp_path):
    files = [
        write("a.json", [*map(failing, [12, 3, 10, 11, 7]), sqrt(4), sqrt(8, "hf32"), sqrt(20)]),
        write("b.json", [sqrt(0)]),
        write("c.json", [failing(0)]),
    ]
    expected = ["Failing ids in a.json: 3,7-8,10-12", "Failing ids in c.json: 0"]
    assert ids_in(command("run", *files, status=1).stdout) == expected
    again = command("run", "a.json", "--id", "3,7-8,10-12", "--quiet", status=1).stdout
    assert ids_in(again) == expected[:1]
    assert again.splitlines()[-1].startswith("0 passed, 5 failed")

    (tmp_path / "known").write_text("a.json: 3-4,10-12\nc.json: 0\n")
    for shard in range(2):
        command(
            "run", *files, "--expect", "known", "--shard", f"{shard}/2", "--json", f"{shard}.out", status=1
        )
    merged = command("merge", "0.out", "1.out", status=1).stderr
    whole = command("run", *files, "--expect", "known", status=1).stdout
    assert ids_in(merged) == ids_in(whole) == ["Failing ids in a.json: 4,7-8"]


def test_what_the_summary_leaves_out_is_counted(command, write):
    first = write("many.json", [failing(1000 + 2 * i) for i in range(60)])
    others = [write(f"{i}.json", [failing(0), failing(1)]) for i in range(21)]
    lines = ids_in(command("run", first, *others, status=1).stdout)
    shown = ",".join(str(1000 + 2 * i) for i in range(41))
    assert lines[0] == f"Failing ids in many.json: {shown} and 19 more"
    assert lines[19:] == ["Failing ids in 18.json: 0-1", "Failing cases in other files: 4"]


def test_failures_that_shrink_alike_are_shown_once(command, write, plugin, tmp_path):
    cases = [sqrt(1), sqrt(2, size=99), sqrt(3, "fp64"), sqrt(4, size=16), sqrt(5, "fp64", 7)]
    write("c.json", [*cases, sqrt(6, standard={"acc": "md5"})])
    shown = command(
        "run", "c.json", *plugin("drops_tail"), "--as-written", "--json", "r.json", status=1
    ).stdout
    assert re.findall(r"smallest: (.*)", shown) == ["sqrt(fp32[])", "sqrt(fp64[])", "sqrt(fp32[])"]
    assert re.findall(r"#(\d) .*\n +shrinks to the same case as c.json #(\d)", shown) == [
        ("2", "1"),
        ("5", "3"),
    ]
    assert ids_in(shown) == ["Failing ids in c.json: 1-3,5-6"]
    entries = json.loads((tmp_path / "r.json").read_text())["cases"]
    assert [(tmp_path / each["smallest"]["file"]).stem for each in entries if "smallest" in each] == list(
        "12356"
    )
