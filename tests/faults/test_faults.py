"""Each faulty library must get its own verdict, and the right one must pass."""

import json
import os
import signal
import subprocess

import pytest


def tensor(shape, dtype="fp32", values=(1, 100)):
    return {"type": "tensor", "dtype": dtype, "shape": shape, "range_values": values}


def sqrt(shape, **fields):
    return {"aclnn_name": "Sqrt", "inputs": [tensor(shape, **fields)]}


def shuffle(shape, groups):
    return {
        "aclnn_name": "ChannelShuffle",
        "inputs": [tensor(shape), {"dtype": "int", "range_values": groups}],
    }


ROOTS = sqrt([8, 40, 16])
SHUFFLE = shuffle([3, 48, 9, 8], 4)
WIDE_MASK = {"aclnn_name": "MaskedSelect", "inputs": [tensor([1]), tensor([4096], "bool", [1, 1])]}
BAD_GROUPS = {**SHUFFLE, "expected_error_msg": "no", "inputs": [tensor([1, 6, 2]), {"range_values": 4}]}
SELECTION = {"aclnn_name": "MaskedSelect", "inputs": [tensor([30, 64]), tensor([64], "bool", [0, 1])]}

# fault: case, whether only a variant shows it, status, kind of fault, most elements after shrinking
FAULTS = {
    "approximates": (ROOTS, False, "failed", "wrong_value", 1),
    "takes_magnitude": (sqrt([999], values=[-1, 100]), False, "failed", "wrong_value", 1),
    "wrong_for_rare_value": (sqrt([3, 700, 1000]), False, "failed", "wrong_value", 1),
    "wrong_at_infinity": (sqrt([2, 16]), True, "failed", "wrong_value", 16),
    "drops_tail": (ROOTS, True, "failed", "wrong_value", 1),
    "counts_in_16_bits": (sqrt([300000]), False, "failed", "wrong_value", 65536),
    "ignores_strides": (ROOTS, True, "failed", "wrong_value", 4),
    "ignores_offset": (ROOTS, True, "failed", "wrong_value", 1),
    "inverse_shuffle": (SHUFFLE, False, "failed", "wrong_value", 8),
    "loses_negative_zero": (SHUFFLE, True, "failed", "wrong_value", 1),
    "only_1_is_true": (SELECTION, True, "failed", "wrong_value", 1),
    "forgets_length": (SELECTION, False, "failed", "wrong_value", 1),
    "wrong_when_none_selected": (SELECTION, True, "failed", "wrong_value", 1),
    "drops_mask_tail": (WIDE_MASK, True, "failed", "wrong_value", 1),
    "copies_whole_vectors": (shuffle([1, 256, 1], 16), True, "failed", "wrong_value", 1),
    "wrong_for_many_groups": (shuffle([2, 202, 3], 101), False, "failed", "wrong_value", 10),
    "leaves_rounding_mode": ({**ROOTS, "standard": {"acc": "md5"}}, False, "failed", "wrong_value", 1),
    "trusts_workspace": (SHUFFLE, False, "failed", "wrong_value", 1),
    "pads_input": (ROOTS, False, "failed", "changed_input", 1),
    "overruns": (ROOTS, False, "failed", "stray_write", 1),
    "underruns": (SHUFFLE, False, "failed", "stray_write", 1),
    "overruns_workspace": (SELECTION, False, "failed", "stray_write", 1),
    "changes_input": (ROOTS, False, "failed", "changed_input", 1),
    "unrepeatable": (ROOTS, True, "failed", "unrepeatable", 1),
    "reads_output": (ROOTS, True, "failed", "unrepeatable", 1),
    "refuses_fp64": (sqrt([77], dtype="fp64"), False, "failed", "refused", 1),
    "accepts_any_groups": (BAD_GROUPS, False, "failed", "accepted", None),
    "crashes": (ROOTS, False, "crashed", None, 1100),
    "aborts": (SHUFFLE, False, "crashed", None, 1100),
    "exits": (SELECTION, False, "crashed", None, 1100),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_shrunk_and_replayed(plugin, report, tmp_path, fault):
    case, hardens, status, kind, most = FAULTS[fault]
    if hardens:
        report([case], *plugin(fault), "--as-written", status=0)
    (entry,) = report([case], *plugin(fault), "--seed", "3", status=1)
    assert (entry["status"], entry.get("fault"), "variant" in entry) == (status, kind, hardens)
    assert subprocess.run(["bash", "-c", entry["replay"] + " --no-shrink"], cwd=tmp_path).returncode == 1
    if most is None:
        return
    smallest = entry["smallest"]
    assert smallest["elements"] <= most
    subprocess.run(["bash", "-c", smallest["replay"] + " --json again.json"], cwd=tmp_path)
    (again,) = json.loads((tmp_path / "again.json").read_text())["cases"]
    assert (again["status"], again.get("fault"), again["arguments"]) == (status, kind, smallest["arguments"])
    report(smallest["file"], *plugin("none"), status=0)


def test_the_right_library_passes_everything(plugin, report):
    cases = [case for case, *_ in FAULTS.values()]
    assert (
        len(report(cases, *plugin("none"), "--harden", "--max-elements", "2^16", status=0)) == len(cases) - 2
    )
    suite = report(None, *plugin("none"), "--dtype", "fp32", status=0)
    assert {entry["op"] for entry in suite} == {"sqrt", "masked_select", "channel_shuffle"}


def test_an_empty_tensor_is_not_stretched_past_the_limit_on_sizes(plugin, report):
    x = {"type": "tensor", "dtype": "int16", "shape": [66835, 0, 9314, 63990, 31244]}
    case = {
        "name": "torch.channel_shuffle",
        "inputs": [x, {"type": "attr", "dtype": "int", "range_values": 5}],
    }
    assert [each["status"] for each in report([case], *plugin("none"), status=0)] == ["passed"]


def test_what_a_target_leaves_out_is_counted(plugin, command, tmp_path):
    selection = ["--dtype", "fp32", "--id", "0-99999", "--max-elements", "64"]
    listed = len(command("run", *selection, "--list").stdout.splitlines()) - 1
    for shard in range(2):
        command("run", *selection, *plugin("none"), "--shard", f"{shard}/2", "--json", f"{shard}.json")
    merged = command("merge", "0.json", "1.json")
    whole = json.loads(merged.stdout)
    assert 0 < whole["left_out"] == listed - len(whole["cases"])
    assert f"; {whole['left_out']} built-in cases left out" in merged.stderr


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("hangs", "timed_out", "after 1 s"),
        ("exits", "crashed", "exit status 0"),
        ("crashes", "crashed", "signal 11"),
    ],
)
def test_the_run_goes_on(plugin, report, fault, status, words):
    options = ["-to", "1", "--no-shrink", "--as-written"]
    entries = report([sqrt([5]), ROOTS, sqrt([5])], *plugin(fault), *options, status=1)
    assert [entry["status"] for entry in entries] == ["passed", status, "passed"]
    assert words in entries[1]["message"]


def test_atks_repeat_task_demands_the_same_bits(plugin, report):
    (entry,) = report([ROOTS], *plugin("unrepeatable"), "--task", "accuracy_dc", status=1)
    assert entry["fault"] == "unrepeatable"


def test_a_standard_overrides_the_files(plugin, report):
    twice = [ROOTS, {**ROOTS, "standard": {"acc": "unheard_of"}}]
    for standard, second in [("ulp:4", "passed"), ("ulp:1", "failed"), ("bits", "failed")]:
        arguments = [*plugin("unrepeatable"), "--standard", standard, "--no-shrink", "--as-written"]
        assert report(twice, *arguments, status=int(second == "failed"))[1]["status"] == second


def test_ctrl_c_leaves_a_report_of_what_finished(plugin, build, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([sqrt([5]), ROOTS, sqrt([5])]))
    (tmp_path / "r.json").write_text("{}")
    arguments = [build / "opsmith", "run", "c.json", "--json", "r.json", "--as-written", *plugin("hangs")]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as running:
        assert running.stdout.readline().startswith(b"passed")
        assert (tmp_path / "r.json").read_text() == "{}"
        os.killpg(running.pid, signal.SIGINT)
        assert b"Interrupted after 1 of 3" in running.stdout.read()
    assert running.returncode == -signal.SIGINT
    written = json.loads((tmp_path / "r.json").read_text())
    assert written["interrupted"]
    assert [entry["status"] for entry in written["cases"]] == ["passed"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.json", "r.json"]
    with pytest.raises(ProcessLookupError):
        os.killpg(running.pid, 0)


@pytest.mark.parametrize(
    "text", ["1", "\ufeff# fp64 is not ported\r\n\r\n cases.json : 1, 7-9 # yet\r\n", None]
)
def test_known_failures_are_green_until_they_pass(plugin, report, tmp_path, text):
    cases = [sqrt([5]), sqrt([5], dtype="fp64")]
    report(cases, *plugin("refuses_fp64"), status=1)
    (tmp_path / "known").write_text(text or (tmp_path / "report.json").read_text())
    assert report(cases, *plugin("refuses_fp64"), "--expect", "known", status=0)[1]["expected_to_fail"]
    assert report(cases, *plugin("none"), "--expect", "known", status=1)[1]["status"] == "passed"
    report(cases, *plugin("approximates"), "--expect", "known", status=1)


def test_expectations_are_for_their_own_file(plugin, report, command, tmp_path):
    (tmp_path / "known").write_text("other_cases.json: 0\n")
    report([ROOTS], *plugin("approximates"), "--expect", "known", status=1)
    (tmp_path / "known").write_text("\ncases.json 0\n")
    assert "overwrite" in command("run", "--expect", "known", "--junit", "./known", status=2).stderr
    assert "known: line 2" in command("run", "--expect", "known", status=2).stderr


def test_the_device_is_passed_on(plugin, command):
    assert (
        "aclrtSetDevice returned 107001" in command("run", *plugin("none"), "--device", "3", status=2).stderr
    )
