import json
import os
import pty
import re
import subprocess

import numpy as np
import pytest


@pytest.fixture
def example(root):
    return root / "examples" / "cases.json"


def write_cases(path, *cases):
    path.write_text(json.dumps(cases))
    return path


def sqrt_case(shape=(5,), dtype="fp32", **fields):
    return {"name": "sqrt", "inputs": [{"dtype": dtype, "shape": shape, "range_values": [0, 100]}], **fields}


def report_of(command, tmp_path, *arguments, status=0):
    command("run", "--json", "report.json", *arguments, status=status)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["format"] == 1
    return report["cases"]


@pytest.mark.extended
def test_the_built_in_suite_covers_every_operator(command, tmp_path):
    cases = report_of(command, tmp_path)
    assert {case["status"] for case in cases} == {"passed"}
    assert {case["op"] for case in cases} == set(re.findall(r"^(\w+)\(", command("ops").stdout, re.M))


def test_a_pipe_gets_plain_lines(command, example):
    lines = command("run", example).stdout.splitlines()
    assert lines[0] == f"passed      {example} #0 sqrt(fp16[64,33])"
    assert lines[-1] == "6 passed, 0 failed, 0 skipped"
    assert not any("\x1b" in line for line in lines)


def test_a_terminal_gets_a_bar_weighted_by_elements(build, tmp_path):
    path = write_cases(tmp_path / "c.json", sqrt_case([3 << 24], "uint8"), sqrt_case([1 << 24], "uint8"))
    screen, terminal = pty.openpty()
    subprocess.run([build / "opsmith", "run", path], stdout=terminal, env={"TERM": "xterm"}, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(terminal)
    os.close(screen)
    assert re.search(r"\[#+\.+\]  74%  1/2", shown)
    assert "passed  " not in shown


def test_a_quiet_run_shows_only_what_needs_attention(command, tmp_path):
    wrong = {"expected_error_msg": "no"}
    cases = [sqrt_case(), sqrt_case(**wrong), sqrt_case(**wrong), sqrt_case(), sqrt_case(dtype="hf32")]
    path = write_cases(tmp_path / "c.json", *cases)
    (tmp_path / "known").write_text("2,3\n")
    shown = command("run", "--quiet", "--expect", "known", path, status=1).stdout
    assert re.findall(r"^(\w+) .* #(\d)", shown, re.M) == [
        ("failed", "1"),
        ("passed", "3"),
        ("unsupported", "4"),
    ]
    assert shown.splitlines()[-1].startswith("2 passed, 2 failed")
    summary = command("run", "--quiet", "--op", "sqrt").stdout.splitlines()
    assert [line.split()[0] for line in summary[:-1]] == ["Target:", "Variants:", "Checked"]
    assert command("run", "--quiet", "--list", path).stdout == "5 listed\n"


def test_filters_leave_cases_out_of_the_report(command, tmp_path, example):
    assert [c["id"] for c in report_of(command, tmp_path, example, "--id", "0,2-3", "--id=5")] == [0, 2, 3, 5]
    # Case 1 has 4680 elements only after broadcasting.
    assert [c["id"] for c in report_of(command, tmp_path, example, "--max-elements", "2^12")] == [
        0,
        2,
        3,
        4,
        5,
    ]
    assert report_of(command, tmp_path, example, "--id", "99", status=1) == []


def test_listing_runs_nothing(command, tmp_path):
    path = write_cases(tmp_path / "c.json", sqrt_case([1 << 50]), {"name": "conv", "inputs": []})
    assert [(c["op"], c["status"]) for c in report_of(command, tmp_path, path, "--list")] == [
        ("sqrt", "listed"),
        ("conv", "listed"),
    ]
    command("run", "--list", write_cases(tmp_path / "empty.json"))


@pytest.mark.parametrize(
    ("case", "status", "words"),
    [
        (sqrt_case([1 << 50]), "skipped", "needs 8.0 PiB of memory"),
        (sqrt_case(dtype="hf32"), "unsupported", "hf32"),
        (sqrt_case(expected_error_msg="no"), "failed", "the case expects an error"),
    ],
)
def test_anything_but_a_pass_exits_1(command, tmp_path, case, status, words):
    cases = report_of(command, tmp_path, write_cases(tmp_path / "c.json", case, sqrt_case()), status=1)
    assert [c["status"] for c in cases] == [status, "passed"]
    assert words in cases[0]["message"]


@pytest.mark.parametrize("name", ["it's $(touch x) é.json", "line\nbreak\x1b[2J.json", "-dash.json"])
def test_the_replay_command_replays(command, tmp_path, name):
    write_cases(tmp_path / name, sqrt_case(), sqrt_case(id=9, expected_error_msg="no"))
    shown = command("run", "--seed", "4", "--", name, status=1, OPSMITH_ISA="scalar").stdout
    replay = re.search(r"replay: (.*)", shown)[1]
    assert "\x1b" not in shown
    assert replay.startswith("OPSMITH_ISA=scalar ")
    assert "--seed 4" in replay
    again = subprocess.run(["bash", "-c", replay], cwd=tmp_path, capture_output=True, text=True)
    assert again.stdout.endswith("0 passed, 1 failed, 0 skipped\n")
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Usage"),
        (["walk"], "unknown command"),
        (["run", "--fast"], "unknown option --fast"),
        (["run", "--max", "5"], "unknown option --max"),
        (["run", "--id"], "--id needs a value"),
        (["run", "--id", "3-1"], "expected a list"),
        (["run", "--max-elements", "1e6"], "expected a count"),
        (["run", "--target", "tpu"], "--target"),
        (["run", "missing.json"], "missing.json: No such file"),
        (["run", "."], "Is a directory"),
        (["run", "/dev/zero"], "limit of 256 MiB"),
        (["run", "--json", "no/folder.json"], "no/folder.json: No such file"),
        (["run", "--id", "0", "--json", "/dev/full"], "No space left"),
        (["run", "--id", "0", "--save", "/dev/null"], "Not a directory"),
        (["ops", "conv"], "no operator"),
    ],
)
def test_a_wrong_call_exits_2(command, arguments, words):
    assert words in command(*arguments, status=2).stderr


def test_a_broken_file_stops_the_run_before_it_starts(command, tmp_path, example):
    (tmp_path / "bad.json").write_text(
        '[\n{"id": 3, "name": "sqrt", "inputs": [{"dtype": "fp32", "shape": 4}]}]'
    )
    result = command("run", example, "bad.json", status=2)
    assert result.stdout == ""
    assert "bad.json: line 2, column 1: case 3: inputs[0].shape is 4; expected a list" in result.stderr


def test_nothing_is_overwritten_by_a_slip(command, tmp_path):
    path = write_cases(tmp_path / "c.json", sqrt_case(id=1), sqrt_case(id=1))
    before = path.read_text()
    assert "would overwrite a case file" in command("run", "--json", path, status=2).stderr
    assert path.read_text() == before
    (tmp_path / "broken.json").write_text(before[:-1] + ",]")
    assert "would overwrite" in command("run", "--json", "broken.json", path, status=2).stderr
    assert "same file stem and id" in command("run", path, "--save", "out", status=2).stderr


def test_the_environment_is_honoured_or_refused(command):
    shown = command("info", OPSMITH_ISA="Scalar", OPSMITH_NUM_THREADS="3").stdout
    assert re.search(r"isa: +scalar\nthreads: 3\n", shown)
    assert "OPSMITH_ISA" in command("info", status=2, OPSMITH_ISA="avx").stderr


def test_saved_tensors_agree_with_numpy(command, tmp_path, example):
    command("run", example, "--save", "out")

    def load(case, *names):
        return [np.load(tmp_path / "out" / "cases" / str(case) / f"{name}.npy") for name in names]

    x, root = load(0, "input_0", "output_0")
    np.testing.assert_array_equal(root, np.sqrt(x), strict=True)
    x, mask, selected = load(1, "input_0", "input_1", "output_0")
    assert x.dtype == np.uint16
    x, mask = np.broadcast_arrays(x, mask)
    np.testing.assert_array_equal(selected, x[mask], strict=True)
    x, shuffled = load(2, "input_0", "output_0")
    np.testing.assert_array_equal(shuffled, x[:, [0, 3, 1, 4, 2, 5]], strict=True)
    x, mask, taken, indices = load(3, "input_0", "input_1", "output_0", "output_1")
    np.testing.assert_array_equal(indices, np.flatnonzero(mask > 2.5))
    np.testing.assert_array_equal(taken, x[mask > 2.5], strict=True)
    x, view = load(4, "input_0", "output_0")
    np.testing.assert_array_equal(view, x[..., 2], strict=True)


def test_data_depend_on_the_seed_and_not_on_threads(command, tmp_path):
    path = write_cases(tmp_path / "c.json", sqrt_case([1_500_000]))

    def data(folder, *arguments, **settings):
        command("run", path, "--save", folder, "--json", "r.json", *arguments, **settings)
        taken = json.loads((tmp_path / "r.json").read_text())
        assert settings.items() <= {
            ("OPSMITH_NUM_THREADS", str(taken["threads"])),
            ("OPSMITH_ISA", taken["isa"]),
        }
        return (tmp_path / folder / "c" / "0" / "input_0.npy").read_bytes()

    first = data("a", OPSMITH_NUM_THREADS="1", OPSMITH_ISA="scalar")
    assert first == data("b", OPSMITH_NUM_THREADS="3")
    assert first != data("c", "--seed", "1")


def test_bench_reports_time_and_bandwidth(command, tmp_path, example):
    lines = command("bench", example, "--json", "report.json").stdout.splitlines()
    cases = json.loads((tmp_path / "report.json").read_text())["cases"]
    assert lines[0].split()[:4] == ["time/us", "GB/s", "of", "copy"]
    assert [case.get("bytes") for case in cases[::2]] == [2 * 64 * 33 * 2, 2 * 420 * 4, None]
    microseconds, rate, share = (float(word.rstrip("%")) for word in lines[1].split()[:3])
    assert microseconds == pytest.approx(cases[0]["seconds"] * 1e6, abs=0.002)
    assert rate == pytest.approx(cases[0]["bytes"] / cases[0]["seconds"] / 1e9, rel=0.01, abs=0.06)
    assert share == pytest.approx(100 * cases[0]["copy_seconds"] / cases[0]["seconds"], rel=0.01, abs=0.6)
    assert "channel_shuffle" in command("bench", "--max-elements", "2^16").stdout
