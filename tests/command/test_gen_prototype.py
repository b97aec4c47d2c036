import json

import pytest

KNOWN = """\
Someone's page, 12 lines
// REG_OP(Commented)
REG_OP(IndexSelect)
|
    .INPUT(x, "T") /* .INPUT(gone, TensorType({DT_BOOL})) */
    .INPUT(indices, TensorType::IndexNumberType())
    .OUTPUT(y, "T")
    .REQUIRED_ATTR(axis, Int)
    .DATATYPE(T, TensorType({DT_FLOAT16,
|
                             DT_INT8, DT_QINT8}))
    .OP_END_FACTORY_REG(IndexSelect)
REG_OP(CondTake).INPUT(data, TensorType({DT_BF16})).INPUT(mask, TensorType({DT_INT32}))
    .REQUIRED_ATTR(mode, String).REQUIRED_ATTR(val, Float).ATTR(eps, Float, 2.5e-1f)
    .OP_END_FACTORY_REG(CondTake)
"""
OTHER = """\
REG_OP(Blend)
    .DYNAMIC_INPUT(xs, TensorType({DT_FLOAT, DT_FLOAT16}))
    .OPTIONAL_INPUT(bias, TensorType({DT_FLOAT, DT_FLOAT16}))
    .OUTPUT(y, TensorType::ALL())
    .REQUIRED_ATTR(factor, Float)
    .REQUIRED_ATTR(axes, ListInt)
    .ATTR(mode, String, "a, //b)")
    .ATTR(pads, ListInt, {1, -2})
    .OP_END_FACTORY_REG(Blend)
"""


@pytest.fixture
def gen(command, tmp_path):
    """Returns the cases, or the message of a refusal."""

    def run(header, *options, status=0):
        (tmp_path / "p.h").write_text(header.replace("    ", "\t"), encoding="utf-8-sig", newline="\r\n")
        small = ["--cases", "12", "--max-elements", "200"]
        result = command("gen", "p.h", *small, *options, status=status)
        return result.stderr if status else json.loads(result.stdout)

    return run


def column(cases, name, field):
    return {each[field] for case in cases for each in case["inputs"] if each["name"] == name}


def test_known_operators_get_samples_that_fit_the_prototype(gen, report):
    cases = gen(KNOWN, "--attr", "IndexSelect.axis=0")
    assert [entry["status"] for entry in report(cases, status=0)] == ["passed"] * 24
    assert [each["name"] for each in cases[0]["inputs"]] == ["x", "axis", "indices"]
    assert column(cases, "x", "dtype") == {"fp16", "int8"}
    assert column(cases, "axis", "range_values") == {0}
    assert column(cases, "mask", "dtype") == {"int32"}
    assert 0.25 in column(cases, "eps", "range_values")
    assert len(column(cases, "mode", "range_values")) > 1


def test_another_operator_needs_its_attributes(gen):
    assert "--attr factor=VALUE (Float); Blend needs --attr axes=VALUE (ListInt)" in gen(OTHER, status=2)
    cases = gen(OTHER, "--attr", "factor=0.5", "--attr", "factor=-inf", "--attr", "axes=[0, 1]")
    xs, bias, factor, axes, mode, pads = zip(*(case["inputs"] for case in cases), strict=True)
    assert {each[0]["dtype"] for each in xs} == {"fp16", "fp32"}
    shared = {b.get("shape") and b["shape"] == x[0]["shape"] for x, b in zip(xs, bias, strict=True)}
    assert shared == {True, None}
    assert {each["range_values"] for each in factor} == {0.5, "-inf"}
    assert [each["range_values"] for each in [*axes[0], mode[0], *pads[0]]] == [0, 1, "a, //b)", 1, -2]


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        (OTHER, ["--attr", "factor=big"], "'big' is not a value of the type Float"),
        (OTHER, ["--attr", "facter=1"], "factor, axes, mode, pads"),
        (OTHER.replace("ALL", "Most"), [], "p.h:4: OUTPUT of Blend: TensorType::Most() is neither"),
        (OTHER.partition(".OP_END")[0], [], "no OP_END_FACTORY_REG follows"),
        (KNOWN, ["--attr", "axis=99"], "these attributes (the call was refused: index_select"),
    ],
    ids=range(5),
)
def test_refusals(gen, header, options, message):
    assert message in gen(header, *options, status=2)
