"""With no option, faulty kernels fail and right ones pass. docs/checks.md has the steps."""

import json
import shlex

import pytest
from outside_cases import HERE, TORCH, attr, items, outcome, tensor

pytestmark = pytest.mark.extended

KERNELS = HERE / "verdict_kernels.py"
SIDES = ["--reference", f"{KERNELS}:reference", "--target", f"python:{KERNELS}:kernel"]
SINGLE_BM, MIXED = ({"standard": {"acc": name}} for name in ("single_bm", "mixed_tolerance_bm"))


def case(kernel, *inputs, **fields):
    return {"name": kernel.replace(" ", "_"), "inputs": [*inputs, attr("string", kernel)]} | fields


def bf16(*shape, **options):
    return tensor(*shape, dtype="bf16", **options)


# Each passes its standard. With the step that fails it, and words of the variant if it takes one.
FAULTY = [
    (case("zeros", bf16(4, 1024)), "scale"),
    (case("zeros", tensor(4, 8192, dtype="fp16")), "scale"),
    (case("zeros", tensor(4, 2**20)), "scale"),
    (case("zeros", bf16(4, 50257), **MIXED), "scale"),
    (case("zero gradient", bf16(4, 50257), backward=True), "scale"),
    (case("softmax times 1.05", bf16(4, 1024)), "scale"),
    (case("zeroed tail", bf16(4096)), "scale"),
    (case("relu times 1.05", bf16(4096, values=(-9, 1)), **SINGLE_BM), "scale"),
    (case("sqrt in fp16", tensor(4096, values=(0, 5))), "precision"),
    (case("tanh in bf16", tensor(4096, dtype="fp16", values=(-0.4, 0.4))), "precision"),
    (case("blocks of 1024", tensor(5, 5)), "hardening", "axis 1 of length 1283"),
    (case("blocks of 4096", tensor(5, 5)), "hardening", "axis 1 of length 5003"),
    (case("blocks of 65535", bf16(5, 5)), "scale", "axis 1 of length 81931"),
    (case("gelu with NaN", tensor(20)), "hardening", "values"),
    (case("softplus overflows", tensor(20)), "hardening", "values"),
    (case("cat gives its input", [tensor(2, 3)]), "aliasing"),
    (case("mul of one tensor", tensor(9), tensor(9)), "hardening", "as one tensor"),
    (case("ignores strides", tensor(5, 7)), "hardening", "transposed"),
    (case("by address", tensor(9)), "hardening", "same buffers with new values"),
    (case("worn out", tensor(9)), "hardening", "many calls in a row"),
    (case("no axes", tensor(3, 4), items("int", 0, 1)), "hardening", "as an empty list"),
    (case("another epsilon", tensor(4, 64)), "hardening", "scaled by 2^-10"),
    (case("drops NaN", tensor(40)), "hardening", "one NaN"),
    (case("raises when long", tensor(9)), "hardening", "length 1283"),
]


def numbered(cases):
    return [each | {"id": number} for number, each in enumerate(cases)]


def test_faulty_kernels_fail_at_their_step(report):
    entries = report(numbered(row[0] for row in FAULTY), *SIDES, "--no-shrink", status=1)
    found = [
        (
            entry["op"],
            entry["status"],
            entry.get("step"),
            all(each in entry.get("variant", "") for each in words),
        )
        for entry, (_, _, *words) in zip(entries, FAULTY, strict=True)
    ]
    assert found == [(each["name"], "failed", step, True) for each, step, *_ in FAULTY]
    assert ["variant" in entry for entry in entries] == [len(row) > 2 for row in FAULTY]


def test_as_written_they_pass_and_the_cases_that_zeros_pass_are_counted(command, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(numbered(row[0] for row in FAULTY)))
    shown = command("run", "c.json", *SIDES, "--as-written", "--json", "r.json").stdout
    entries = json.loads((tmp_path / "r.json").read_text())["cases"]
    assert [entry["id"] for entry in entries if entry.get("passes_zeros")] == [0, 1, 2, 3, 4, 5]
    assert "6 of the cases that passed would also pass a result of zeros" in shown
    assert "Variants" not in shown


def test_right_kernels_pass(report):
    cases = [
        case("sums one by one", tensor(3, 100_000)),
        case("sums one by one", tensor(4096, values=(0, 1))),
        *(case("in fp64", tensor(4, 1000, dtype=dtype), backward=True) for dtype in ("fp32", "fp16", "bf16")),
        case("step by step", bf16(64)),
        case("fast exp", tensor(999)),
        case("cancels", tensor(50)),
        case("declines when long", tensor(9)),
        case("refuses strides", tensor(5, 7)),
    ]
    entries = report(numbered(cases), *SIDES, "--no-shrink", status=0)
    assert all(entry["variants_passed"] > 15 for entry in entries)
    assert [entry.get("variants_target_refuses", 0) > 0 for entry in entries] == [False] * 8 + [True] * 2


def test_small_numbers_show_the_noise_of_terms_that_cancelled(report):
    inputs = tensor(5, 10, values=(-9000, 9000)), tensor(5, 10), tensor(5, 10)
    cases = [case(name, *inputs) for name in ("cancels inside", "cancels inside, times 1.05") * 6]
    entries = report(numbered(cases), *SIDES, "--no-shrink", status=1)
    assert [entry["status"] for entry in entries] == ["passed", "failed"] * 6


def test_noise_excuses_no_jump_and_no_miss_of_a_named_standard(report):
    ties = {"opsmith": {"bits": ["0x3f000000", "0x40200000"]}}  # 0.5 and 2.5
    cases = [case("rounds ties away", tensor(2) | ties), case("cancels", tensor(50), **SINGLE_BM)]
    entries = report(numbered(cases), *SIDES, "--no-shrink", status=1)
    assert [entry["step"] for entry in entries] == ["standard", "standard"]


def test_a_failure_names_its_step_and_its_smallest_case_fails_again(command, tmp_path):
    wanted = ("sqrt_in_fp16", "mul_of_one_tensor", "ignores_strides", "declines_when_long")
    cases = [each for each, *_ in FAULTY if each["name"] in wanted] + [case("declines when long", tensor(9))]
    (tmp_path / "c.json").write_text(json.dumps(numbered(cases)))
    shown = command("run", "c.json", *SIDES, "--json", "r.json", status=1).stdout
    assert "step: precision; the case as written, under its standard alone, would have passed" in shown
    assert "1 that the target refused" in shown
    replays = [
        shlex.split(e["smallest"]["replay"])
        for e in json.loads((tmp_path / "r.json").read_text())["cases"][:3]
    ]
    command(*replays[0][1:-1], *[each[-1] for each in replays], "--json", "again.json", status=1)
    again = json.loads((tmp_path / "again.json").read_text())["cases"]
    assert [(outcome(entry), entry.get("variant")) for entry in again] == [("wrong_value", None)] * 3


def test_shrinking_keeps_equal_sizes_equal(report):
    (entry,) = report([case("wrong when long", tensor(6, 40), tensor(40))], *SIDES, status=1)
    assert entry["smallest"]["arguments"].startswith(("fp32[1,9], fp32[9]", "fp32[9], fp32[9]"))


@pytest.mark.parametrize(
    ("name", "kernel", "attribute", "verdict"),
    [
        ("torch.topk", "stable_topk", attr("int", 8), "passed"),
        ("torch.topk", "topk_that_repeats", attr("int", 8), "wrong_value"),
        ("torch.sort", "sort_from_the_end", attr("bool", False, "stable"), "passed"),
        ("torch.sort", "sort_from_the_end", attr("bool", True, "stable"), "wrong_value"),
    ],
)
def test_tied_indices_are_judged_by_their_values(report, name, kernel, attribute, verdict):
    cases = [{"name": name, "inputs": [bf16(16, 128), attribute]}]
    options = [*TORCH, "--target", f"python:{KERNELS}:{kernel}", "--no-shrink"]
    assert outcome(report(cases, *options, status=int(verdict != "passed"))[0]) == verdict
    assert outcome(report(cases, *options, "--as-written", status=1)[0]) == "wrong_value"


UNSORTED = [attr("bool", False, "sorted")]


@pytest.mark.parametrize(
    ("kernel", "options", "verdict"),
    [
        ("topk_backwards", UNSORTED, "passed"),
        ("topk_backwards", [attr("int", 0), attr("bool", False), attr("bool", False)], "passed"),
        ("topk_backwards", [], "wrong_value"),
        ("topk_with_indices_backwards", UNSORTED, "wrong_value"),
        ("topk_without_the_first", UNSORTED, "wrong_value"),
    ],
)
def test_an_unsorted_topk_may_have_any_order(report, kernel, options, verdict):
    cases = [{"name": "torch.topk", "inputs": [bf16(16, 128), attr("int", 8), *options]}]
    options = [*TORCH, "--target", f"python:{KERNELS}:{kernel}", "--no-shrink"]
    assert outcome(report(cases, *options, status=int(verdict != "passed"))[0]) == verdict
    unjudged = "unsupported" if verdict == "passed" else verdict
    assert outcome(report([cases[0] | {"backward": True}], *options, status=1)[0]) == unjudged


@pytest.mark.parametrize(("side", "verdict"), [("<", "passed"), ("<=", "wrong_value")])
def test_a_search_is_judged_only_on_sorted_sequences(report, tmp_path, side, verdict):
    (tmp_path / "k.py").write_text(
        f"def count(s, x):\n    return ((s {side} x[..., None]) | x[..., None].isnan()).sum(-1)\n"
    )
    ascending = {"bits": ["0x0", "0x3f800000", "0x40000000", "0x40400000", "0x40800000"]}
    cases = [{"name": "torch.searchsorted", "inputs": [tensor(5) | {"opsmith": ascending}, tensor(40)]}]
    entry = report(cases, *TORCH, "--target", "python:k.py:count", status=int(verdict != "passed"))[0]
    assert outcome(entry) == verdict
    assert entry["variants_reference_refuses"] > 0


@pytest.mark.parametrize(("op", "fault"), [("cat", "aliased"), ("mul", "wrong_value")])
def test_built_in_cases_find_an_alias_and_one_tensor_twice(report, op, fault):
    options = ["--op", op, "--dtype", "fp32", "--max-elements", "100", "--no-shrink"]
    entries = report(None, *options, "--target", f"python:{KERNELS}:{op}", status=1)
    failed = [entry for entry in entries if entry.get("step") in ("aliasing", "hardening")]
    assert {entry["fault"] for entry in failed} == {fault}
    assert op == "cat" or all("as one tensor" in entry["variant"] for entry in failed)


def test_opsmiths_own_references_judge_scale_and_precision_too(report, tmp_path):
    (tmp_path / "k.py").write_text("def sqrt(x):\n    return x.half().float().sqrt()\n")
    cases = [{"name": "sqrt", "inputs": [tensor(4096, values=(1, 5))]}]
    assert report(cases, "--target", "python:k.py:sqrt", "--no-shrink", status=1)[0]["step"] == "precision"
    report(cases, "--target", "python:k.py:sqrt", "--as-written", status=0)
