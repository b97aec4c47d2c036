import json
from xml.etree import ElementTree

import pytest

SHARDS = ["0.json", "1.json", "2.json"]


@pytest.fixture
def run_shard(command, root):
    def run(name, shard, *options, status=0):
        command(
            "run", root / "examples/cases.json", "--shard", shard, "--json", name, *options, status=status
        )

    return run


@pytest.fixture
def shards(run_shard, tmp_path):
    for index, name in enumerate(SHARDS):
        run_shard(name, f"{index}/3")
    return [tmp_path / name for name in SHARDS]


def edit(path, change):
    report = json.loads(path.read_text())
    change(report)
    path.write_text(json.dumps(report))


def without_times(text):
    report = json.loads(text)
    return report | {"cases": [case | {"seconds": None} for case in report["cases"]]}


def test_shards_in_any_order_give_the_report_of_a_whole_run(command, root, tmp_path, shards):
    command("run", root / "examples/cases.json", "--json", "whole.json")
    merged = command("merge", *reversed(shards))
    assert without_times(merged.stdout) == without_times((tmp_path / "whole.json").read_text())
    assert merged.stderr == "6 passed, 0 failed, 0 skipped\n"


def test_with_an_output_the_summary_goes_to_stdout(command, tmp_path, shards):
    merged = command("merge", *shards, "--json", "all.json", "--junit=all.xml", "--html", "all.html")
    assert (merged.stdout, merged.stderr) == ("6 passed, 0 failed, 0 skipped\n", "")
    assert len(json.loads((tmp_path / "all.json").read_text())["cases"]) == 6
    assert ElementTree.parse(tmp_path / "all.xml").getroot().get("tests") == "6"
    assert "channel_shuffle" in (tmp_path / "all.html").read_text()


def test_the_summary_stays_out_of_a_report_on_stdout(command, shards):
    assert (
        ElementTree.fromstring(command("merge", *shards, "--junit", "/dev/stdout").stdout).get("tests") == "6"
    )


def test_an_empty_shard_is_fine(command, run_shard):
    run_shard("0.json", "0/2", "--id", "3")
    run_shard("1.json", "1/2", "--id", "3", status=1)
    assert [case["id"] for case in json.loads(command("merge", "1.json", "0.json").stdout)["cases"]] == [3]


def test_cases_that_a_target_left_out_leave_gaps_in_the_order(command, shards):
    edit(shards[1], lambda report: report["cases"].clear())
    ids = [case["id"] for case in json.loads(command("merge", *shards).stdout)["cases"]]
    assert ids == sorted(ids)
    assert 0 < len(ids) < 6


@pytest.mark.parametrize(
    ("fields", "status", "summary"),
    [
        ({"status": "timed_out"}, 1, "5 passed, 0 failed, 0 skipped, 1 timed out\n"),
        ({"status": "failed", "expected_to_fail": True}, 0, "1 known failures, 0 unexpected passes\n"),
        ({"expected_to_fail": True}, 1, "0 known failures, 1 unexpected passes\n"),
    ],
)
def test_the_exit_status_is_that_of_the_whole_run(command, shards, fields, status, summary):
    edit(shards[2], lambda report: report["cases"][0].update(fields))
    assert command("merge", *shards, status=status).stderr.endswith(summary)


def test_what_differs_between_the_machines_is_left_out(command, shards):
    edit(shards[1], lambda report: report.update(isa="other"))
    merged = json.loads(command("merge", *shards).stdout)
    assert "isa" not in merged
    assert "threads" in merged


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([0, 2], "of 3 shards, these are missing: 1\n"),
        ([1], "missing: 0,2\n"),
        ([0], "missing: 1-2\n"),
        ([0, 1, 2, 1], "shard 1/3 is repeated"),
        ([0, 2, 2], "shard 2/3 is repeated"),
        ([], "needs the JSON reports"),
    ],
)
def test_missing_and_repeated_shards_are_refused(command, tmp_path, shards, given, cause):
    assert cause in command("merge", *(SHARDS[i] for i in given), "--json", "all.json", status=2).stderr
    assert not (tmp_path / "all.json").exists()


@pytest.mark.parametrize(
    ("options", "cause"), [(["1/4"], "count"), (["1/3", "--seed=5"], "seed"), (["1/3", "--id=0-4"], "plan")]
)
def test_a_shard_of_another_run_is_refused(command, run_shard, shards, options, cause):
    run_shard("1.json", *options)
    refusal = command("merge", *SHARDS, status=2).stderr
    assert f"0.json and 1.json are shards of different runs: the {cause} is" in refusal


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda report: report.update(interrupted=True), "1.json: shard 1/3 was interrupted"),
        (lambda report: report.update(target="aclnn:other.so"), "the target is cpu in one"),
        (lambda report: report.update(version="9.0.0"), "the version is"),
        (lambda report: report.update(format=2), "has format 2"),
        (lambda report: report.update(shard="1/3"), "index or count is not valid"),
        (lambda report: report["shard"].update(index=3), "index or count is not valid"),
        (lambda report: report.pop("shard"), "1.json is a whole run"),
        (lambda report: report["cases"][0].pop("order"), "has no order"),
        (lambda report: report["cases"].append(report["cases"][0]), "has the order of another case"),
    ],
)
def test_a_shard_that_does_not_fit_is_refused(command, shards, change, cause):
    edit(shards[1], change)
    refused = command("merge", *SHARDS, status=2)
    assert cause in refused.stderr
    assert refused.stdout == ""


def test_a_file_that_is_no_whole_report_is_refused(command, shards):
    shards[1].write_text(shards[1].read_text()[:-20])
    assert "1.json: this is no report" in command("merge", *SHARDS, status=2).stderr
    assert "absent.json: No such file" in command("merge", "absent.json", status=2).stderr


@pytest.mark.parametrize("option", ["--json", "--junit", "--html"])
def test_an_input_is_not_overwritten_under_any_name(command, tmp_path, shards, option):
    before = shards[2].read_text()
    (tmp_path / "link").symlink_to("2.json")
    assert "2.json is an input" in command("merge", *SHARDS, option, "link", status=2).stderr
    assert shards[2].read_text() == before


def test_a_whole_run_alone_is_converted_even_if_interrupted(command, root, tmp_path):
    command("run", root / "examples/cases.json", "--json", "whole.json")
    assert command("merge", "whole.json").stdout == (tmp_path / "whole.json").read_text()
    edit(tmp_path / "whole.json", lambda report: report.update(interrupted=True))
    converted = command("merge", "whole.json", status=1)
    assert json.loads(converted.stdout)["interrupted"]
    assert "the run was interrupted" in converted.stderr
