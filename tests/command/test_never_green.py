"""A run is green only for a kernel that ran, and it destroys nobody's files."""

import json
import shutil

import numpy as np
import pytest
from conftest import compile_library

X = {"dtype": "fp32", "shape": [5], "range_values": [1, 9]}
SQRT = {"name": "sqrt", "inputs": [X]}
REFUSED = SQRT | {"expected_error_msg": "any"}
DESIGN = "name: sqrt\nextra_numbers: 0\ninputs:\n  - type: tensor\n    dtypes: {values: [fp32]}\n"
PHASE_1 = "int aclnnSqrt%s(void *x, void *out, long *bytes, void **executor) { *bytes = 0; return %s; }\n"
PHASE_2 = "int aclnnSqrt%s(void *workspace, long bytes, void *executor, void *stream) { %s }\n"


@pytest.fixture
def write(tmp_path):
    def to_file(*cases):
        (tmp_path / "c.json").write_text(json.dumps(cases))
        return "c.json"

    return to_file


@pytest.fixture
def library(build, tmp_path):
    def make(source, *links):
        (tmp_path / "k.c").write_text(source)
        flags = [f"-L{build}/cann/lib64", "-Wl,--no-as-needed", "-lascendcl", *links]
        return ["--target", f"aclnn:{compile_library(build, tmp_path / 'k.c', tmp_path / 'libk.so', *flags)}"]

    return make


def kernel(launch, status="0"):
    return PHASE_1 % ("GetWorkspaceSize", status) + PHASE_2 % ("", launch)


def test_a_run_names_the_target_and_the_reference(command, write, plugin):
    own = "Target: cpu (Opsmith's own operators). Reference: built-in."
    lines = command("run", write(SQRT), "--quiet").stdout.splitlines()
    assert own in lines
    assert lines[-1] == "1 passed, 0 failed, 0 skipped"
    target = plugin("none")
    assert f"Target: {target[1]}. Reference: built-in." in command("run", "c.json", *target).stdout


@pytest.mark.parametrize("first", [["--list"], []])
def test_saving_leaves_a_boards_outputs(command, write, tmp_path, first):
    command("run", write(SQRT, SQRT), "--save", "d", *first)
    np.save(tmp_path / "d/c/1/output_0.npy", np.zeros(5, "float32"))
    before = {path: path.read_bytes() for path in tmp_path.glob("d/c/*/*")}
    assert "d/c/1" in command("run", "c.json", "--save", "d", status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.glob("d/c/*/*")} == before


@pytest.mark.parametrize(
    "case",
    [
        SQRT,
        {
            "name": "select",
            "inputs": [X, {"range_values": 7}, {"range_values": 0}],
            "expected_error_msg": "any",
        },
    ],
)
def test_opsmiths_saved_results_are_no_kernels(command, write, tmp_path, case):
    command("run", write(case), "--save", "d")
    command("run", "c.json", "--save", "d", "--seed", "1")
    shutil.copytree(tmp_path / "d", tmp_path / "copy", copy_function=shutil.copyfile)
    judge = ["run", "c.json", "--target", "files:copy", "--seed", "1"]
    assert "Opsmith's own" in command(*judge, status=1).stdout
    folder = tmp_path / "copy/c/0"
    if case is SQRT:  # the very same values
        np.save(folder / "output_0.npy", np.sqrt(np.load(folder / "input_0.npy")))
    else:
        (folder / "refused.txt").touch()
    command(*judge)


def test_a_kernels_saved_results_are_judged_and_kept(command, write, plugin, tmp_path):
    for _ in range(2):
        command("run", write(SQRT), "--save", "d", *plugin("none"))
    command("run", "c.json", "--target", "files:d")
    command("run", "c.json", "--save", "d", status=2)
    (tmp_path / "d/c/0/origin.txt").unlink()  # as in a folder of an earlier release
    command("run", "c.json", "--target", "files:d")


def test_gen_replaces_only_what_it_wrote(command, write, tmp_path):
    gen = ["gen", "sqrt", "--max-elements", "9", "--output"]
    path = tmp_path / "g.json"
    path.write_text(command(*gen[:-1], "--cases", "1").stdout)
    command(*gen, "g.json", "--cases", "2")
    assert len(json.loads(path.read_text())) == 2
    path.write_text(path.read_text().replace('"id": 1', '"id": 7'))
    (tmp_path / "d.yaml").write_text(DESIGN)
    for name in ("g.json", write(SQRT), "d.yaml"):
        before = (tmp_path / name).read_text()
        assert name in command(*gen, name, status=2).stderr
        command("run", "c.json", "--json", name, status=2)
        assert (tmp_path / name).read_text() == before


def test_shrunk_and_saved_cases_replace_only_their_like(command, write, plugin, tmp_path):
    for name in ("mine/c/0.json", "mine/c/0/case.json"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(json.dumps([REFUSED]))
    for _ in range(2):
        command("run", write(SQRT), "--failures", "mine", *plugin("overruns"), status=1)
    command("run", "c.json", "--save", "mine", status=2)
    files = {path.name: json.loads(path.read_text()) for path in tmp_path.glob("mine/**/*.json")}
    assert sorted(files) == ["0-0.json", "0.json", "case.json"]
    assert files["0.json"] == files["case.json"] == [REFUSED]


@pytest.mark.parametrize(
    "source", [PHASE_1 % ("GetWorkSpaceSize", 0) + PHASE_2 % ("_", "return 0;"), PHASE_2 % ("", "return 0;")]
)
def test_a_linked_libopapi_does_not_answer_for_a_plugin(library, report, source):
    (entry,) = report([SQRT], *library(source, "-lopapi"), status=1)
    assert entry["status"] == "unsupported"
    assert "aclnnSqrtGetWorkspaceSize" in entry["message"]


@pytest.mark.parametrize(
    ("source", "status"),
    [(kernel("return 507000;"), 1), (kernel("return 0;", 361001), 1), (kernel("return 0;", 161002), 0)],
)
def test_a_fault_of_the_runtime_is_no_refusal(library, report, source, status):
    report([REFUSED], *library(source), status=status)


def test_an_empty_folder_is_no_refusal(report, tmp_path):
    for folder in ("board", "board/cases/0"):
        (tmp_path / folder).mkdir(parents=True)
        assert "refused.txt" in report([REFUSED], "--target", "files:board", status=1)[0]["message"]
    (tmp_path / "board/cases/0/refused.txt").touch()
    report([REFUSED], "--target", "files:board", status=0)


@pytest.mark.parametrize(
    ("source", "word"),
    [
        (kernel("__builtin_trap();"), "crashed"),
        (kernel("for (;;) continue;"), "timed_out"),
        (kernel("return 507000;"), ""),
        ("int nothing;", ""),
    ],
)
def test_a_known_failure_may_not_get_worse(command, write, library, tmp_path, source, word):
    run = ["run", write(SQRT), "--no-shrink", "--timeout", "0.5" if word == "timed_out" else "0"]
    command("run", "c.json", *library(kernel("return 0;")), "--json", "wrong.json", status=1)
    command("run", "c.json", "--target", "aclnn:libk.so", "--expect", "wrong.json")
    run += library(source)
    shown = command(*run, "--expect", "wrong.json", "--json", "worse.json", status=1).stdout
    assert "--expect lists it" in shown
    command("merge", "worse.json", status=1)
    command(*run, "--expect", "worse.json")
    (tmp_path / "plain").write_text("c.json: 0\n")
    command(*run, "--expect", "plain", status=int(bool(word)))
    (tmp_path / "plain").write_text(f"c.json: 0, 5-6 {word}\n")
    command(*run, "--expect", "plain")


@pytest.mark.parametrize(
    ("fields", "real"),
    [
        ({"standard": {"accuracy": "md5"}}, "acc"),
        ({"standards": {"acc": "md5"}}, "standard"),
        ({"Backwards": True}, "backward"),
        ({"expected_error": "any"}, "expected_error_msg"),
        ({"opsmiht": {"seed": 1}}, "opsmith"),
        ({"inputs": [{"dtype": "fp32", "shape": [3], "range_value": 1}]}, "range_values"),
        ({"inputs": [[X, X | {"backword": True}]]}, "backward"),
        ({"inputs": [X | {"range_values": {"nmae": "ud", "mean": 0, "std": 1}}]}, "name"),
    ],
)
def test_a_key_that_is_a_slip_gets_a_warning(command, write, fields, real):
    assert command("run", "--list", write(SQRT | fields)).stderr.count(f'did you mean "{real}"?') == 1


def test_other_unknown_keys_get_none(command, write):
    others = dict.fromkeys(
        ["uid", "uuid", "tag", "soc", "kernel_name", "triton_api_type", "name_of_author"], 1
    )
    assert command("run", "--list", write(SQRT | {"id": 0} | others)).stderr == ""


def test_gen_takes_atks_spelling_and_no_base_60(command, tmp_path):
    (tmp_path / "d.yaml").write_text(DESIGN)
    assert command("gen", "-f", "d.yaml").stdout == command("gen", "d.yaml").stdout
    command("gen", "-f", "d.yaml", "sqrt", status=2)
    (tmp_path / "d.yaml").write_text(DESIGN + "    shapes: {dim_values: {values: [[1:30]]}}\n")
    assert "'1:30'" in command("gen", "d.yaml", status=2).stderr


def test_names_bind_by_name_and_unknown_ones_by_position(command, report, tmp_path):
    def named(op, *names):
        return {
            "name": op,
            "inputs": [{"name": n} | ({"range_values": 1} if n == "max" else X) for n in names],
        }

    cases = [named("clamp", "input", "max"), named("clamp", "x", "max"), named("sub", "other", "input")]
    entries = report([*cases, named("sub", "other", "x")], "--save", "d", status=1)
    assert [np.load(tmp_path / f"d/cases/{i}/output_0.npy").tolist() for i in range(2)] == [[1] * 5] * 2
    saved = json.loads((tmp_path / "d/cases/2/case.json").read_text())[0]
    assert [each["name"] for each in saved["inputs"]] == ["other", "self"]
    assert entries[3]["status"] == "unsupported"
    assert "no parameter x" in entries[3]["message"]


def test_a_reduction_takes_the_dtype_that_it_has_anyway(report):
    def case(op, *values, name=None):
        *first, last = ({"range_values": value} for value in values)
        return {"name": op, "inputs": [X, *first, last | {"name": name}]}

    served = [
        case("cumsum", 0, "torch.float32"),
        case("cumsum", 0, 0),  # an aclDataType
        case("sum", "fp32", name="dtype"),
        case("mean", 0, True, "default", name="dtype"),
    ]
    entries = report([*served, case("cumsum", 0, "torch.float64")], status=1)
    assert [each["status"] for each in entries] == ["passed"] * 4 + ["unsupported"]
    assert "another dtype than fp32" in entries[-1]["message"]


@pytest.mark.parametrize(
    ("value", "result", "status"),
    [(300, 44, 0), (300, 255, 0), (-2, 254, 0), (300, 0, 1), (200, 255, 1), ("nan", 128, 0)],
)
def test_a_foreign_cast_may_wrap_or_saturate(report, tmp_path, value, result, status):
    (tmp_path / "board/cases/0").mkdir(parents=True)
    np.save(tmp_path / "board/cases/0/output_0.npy", np.full(5, result, "uint8"))
    case = {"name": "cast", "inputs": [X | {"range_values": value}, {"range_values": "uint8"}]}
    report([case], "--target", "files:board", status=status)
