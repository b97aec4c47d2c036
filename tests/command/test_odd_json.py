"""Files that are well formed, but doubtful or very large."""

import json
import resource
import subprocess
from xml.etree import ElementTree

import pytest

TENSOR = '"dtype": "fp32", "shape": [2]'
ENTRY = '"file": "c.json", "id": 0, "op": "sqrt", "status": "passed"'
BALLAST = "[" + "{}," * 5_000_000 + "{}]"


def one_case(tensor=TENSOR, rest=""):
    return f'[{{"name": "sqrt", {rest} "inputs": [{{{tensor}}}]}}]'


@pytest.fixture
def frugal(build, tmp_path):
    """Runs the command in 200 MiB, which is a twentieth of what BALLAST takes as a tree."""

    def run(*arguments, status=0):
        done = subprocess.run(
            [build / "opsmith", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20)),
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (one_case(TENSOR + ', "opsmith": {"densty": 0}'), 'inputs[0].opsmith has the unknown key "densty"'),
        (one_case(rest='"opsmith": {"sead": 1},'), 'case 0: opsmith has the unknown key "sead"'),
        (one_case(rest='"standard": {"acc": {"default": {"fp32_rtl": 0}}},'), "fp32_rtl is no known option"),
        (
            one_case(rest='"standard": {"acc": {"default": {"output_dtype_overrides": {"0": "hf32"}}}},'),
            "output_dtype_overrides names a dtype that has no limits",
        ),
        (one_case('"shape": [9], ' + TENSOR), 'column 63: the key "shape" is given twice'),
        (one_case(TENSOR + r', "shape\u0000": [9]'), r'the key "shape\u0000" holds a NUL'),
        (one_case(r'"dtype": "fp32\u0000x", "shape": [2]'), "a string holds a NUL"),
        (one_case(TENSOR + ', "shape": [2], "opsmith": {"DENSITY": 1, "note": null}'), None),
        (one_case(TENSOR + ', "note": "é\t中", "hash": 123456789012345678901234567890'), None),
    ],
)
def test_a_doubtful_file_runs_with_a_warning(command, tmp_path, text, warning):
    (tmp_path / "c.json").write_text(text)
    done = command("run", "c.json")
    assert done.stdout.startswith("passed      c.json #0 sqrt(fp32[2])\n")
    if warning is None:
        assert done.stderr == ""
    else:
        (line,) = done.stderr.splitlines()
        assert line.startswith("opsmith: warning: c.json: line 1, ")
        assert warning in line


def test_many_warnings_are_counted(command, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(one_case(rest='"opsmith": {"x": 1},')) * 100))
    lines = command("run", "c.json", "--list").stderr.splitlines()
    assert (len(lines), lines[-1]) == (8, "opsmith: warning: c.json: there are 93 more warnings")


def test_cases_with_one_id_have_junit_names_of_their_own(command, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(one_case(rest='"id": 3,')) * 2))
    command("run", "c.json", "c.json", "--junit", "r.xml")
    names = [case.get("name") for case in ElementTree.parse(tmp_path / "r.xml").iter("testcase")]
    assert names == [f"#{number} sqrt fp32[2]" for number in ("3", "3+1", "3+2", "3+3")]


def test_a_large_unknown_field_takes_no_memory(frugal, tmp_path):
    (tmp_path / "c.json").write_text(one_case(f'{TENSOR}, "ballast": {{"deep": {BALLAST}}}'))
    assert frugal("run", "c.json", "--list").stdout == "listed      c.json #0 sqrt(fp32[2])\n1 listed\n"
    (tmp_path / "r.json").write_text(f'{{"format": 1, "cases": [{{{ENTRY}, "x": [1], "y": {BALLAST}}}]}}')
    merged = frugal("merge", "r.json")
    assert json.loads(merged.stdout)["cases"] == [json.loads(f'{{{ENTRY}, "x": [1]}}')]
    assert "is dropped" in merged.stderr
    frugal("run", "--list", "--id", "0", "--expect", "r.json")


@pytest.mark.parametrize(
    ("fields", "item", "count"), [(2, "{}", 40_000), (85, "[]", 60_000), (4000, "{}", 999)]
)
def test_many_unknown_fields_take_no_memory(frugal, tmp_path, fields, item, count):
    ballast = "".join(f'"x{i}": [{",".join([item] * count)}],' for i in range(fields))
    tensor = (
        TENSOR
        + ', "range_values": {"name": "nd", "mean": [4, 4], "std": [0, 0]}, "opsmith": {"strides": [3]}'
    )
    rest = '"standard": {"acc": "single_bm"}, "opsmith": {"seed": 3},'
    saved = []
    for text in (one_case(tensor, rest), one_case(tensor, ballast + rest)):
        (tmp_path / "c.json").write_text(text)
        frugal("run", "c.json", "--list", "--save", "out")
        saved.append((tmp_path / "out/c/0/case.json").read_text())
    assert saved[0] == saved[1]


def test_a_list_succeeds_though_a_case_is_too_large_to_save(command, tmp_path):
    (tmp_path / "c.json").write_text(one_case('"dtype": "fp32", "shape": [1000000, 1000000]'))
    assert "1 skipped" in command("run", "c.json", "--list", "--save", "out").stdout


def test_a_large_known_field_is_refused_with_its_cause(frugal, tmp_path):
    (tmp_path / "c.json").write_text(one_case(f'"dtype": "fp32", "shape": {BALLAST}'))
    assert "inputs[0].shape has more objects than the limit" in frugal("run", "c.json", status=2).stderr
    (tmp_path / "r.json").write_text(f'{{"format": 1, "cases": {BALLAST}}}')
    assert "more objects than the limit" in frugal("merge", "r.json", status=2).stderr
    (tmp_path / "ids.json").write_text(BALLAST)
    assert "expected a JSON list" in frugal("run", "-wl", "ids.json", status=2).stderr


def test_a_long_list_that_is_wanted_is_read_whole(command, tmp_path):
    bits = json.dumps([f"0x{i % 251:02x}" for i in range(70000)])
    (tmp_path / "c.json").write_text(
        one_case(f'"dtype": "uint8", "shape": [70000], "opsmith": {{"bits": {bits}}}')
    )
    command("run", "c.json", "--list", "--save", "out")
    assert (tmp_path / "out/c/0/input_0.npy").read_bytes().endswith(bytes(i % 251 for i in range(70000)))
    (tmp_path / "r.json").write_text(json.dumps({"format": 1, "cases": [json.loads(f"{{{ENTRY}}}")] * 70000}))
    assert command("merge", "r.json").stderr == "70000 passed, 0 failed, 0 skipped\n"


def test_a_report_that_was_edited_by_hand_still_opens(command, tmp_path):
    (tmp_path / "r.json").write_text(
        f"""{{'format': 1, // kept\n"cases": [{{{ENTRY}, "x": True}}, /* */ ],}}"""
    )
    assert json.loads(command("merge", "r.json").stdout)["cases"] == [json.loads(f'{{{ENTRY}, "x": true}}')]
