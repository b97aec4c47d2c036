"""The JUnit and HTML reports. Most are converted from a JSON report, which can hold anything."""

import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

MARKUP = (
    """</script><!--<script><img src=x onerror="document.title='run'">]]> &amp; "' @REPORT@ \\u003c é😀"""
)

# As the first release wrote it.
OLD_REPORT = """{"format": 1, "version": "0.1.0", "target": "cpu", "isa": "avx2", "threads": 2, "seed": 0,
"cases": [
{ "file": "a.json", "id": 0, "op": "sqrt", "status": "passed", "arguments": "fp16[64,33]", "checked": 2112,
  "max_ulp": 0, "seconds": 0.000002000 },
{ "file": "a.json", "id": 1, "op": "sqrt", "status": "failed", "message": "1 of 5 elements is wrong" },
{ "file": "a.json", "id": 2, "op": "other", "status": "unsupported" }
]}"""


def case(number, status="passed", **fields):
    return {
        "file": "a.json",
        "id": number,
        "op": "sqrt",
        "status": status,
        "dtype": "fp32",
        "rank": 1,
    } | fields


def finding(text):
    wrong = {"output": "out", "index": 2**53 + 1, "got": f"got {text}", "expected": f"wanted {text}"}
    return {key: f"{key} {text}" for key in ("file", "arguments", "message", "replay")} | {
        "first_wrong": wrong
    }


def failure(number, text):
    smallest = finding(f"small {text}") | {"elements": 17}
    return case(
        number, "failed", fault="wrong_value", variant="transposed", smallest=smallest, **finding(text)
    )


@pytest.fixture
def convert(command, tmp_path):
    """Writes report.xml and report.html from cases or from a report's bytes, and returns the XML's root."""

    def run(cases, status=1, **fields):
        text = (
            cases if isinstance(cases, bytes) else json.dumps({"format": 1, "cases": cases} | fields).encode()
        )
        (tmp_path / "report.json").write_bytes(text)
        command("merge", "report.json", "--junit", "report.xml", "--html", "report.html", status=status)
        return ElementTree.parse(tmp_path / "report.xml").getroot()

    return run


def totals(suite):
    return [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_junit_has_a_failure_or_error_for_what_fails_the_run(convert):
    kinds = [
        (case(0, seconds=0.25), []),
        (case(1, "failed"), ["failure"]),
        *((case(2, status), ["error"]) for status in ("crashed", "timed_out", "unsupported", "skipped")),
        (case(3, "listed"), ["skipped"]),
        (case(4, "crashed", expected_to_fail=True), ["skipped"]),
        (case(5, expected_to_fail=True, seconds=0.5), ["failure"]),
    ]
    suites = convert([entry for entry, _ in kinds])
    assert [[child.tag for child in test] for test in suites.iter("testcase")] == [tags for _, tags in kinds]
    assert totals(suites) == totals(suites[0]) == [9, 2, 4, 2]
    assert float(suites.get("time")) == 0.75
    assert suites[0][-2][0].get("message") == "expected failure: crashed"
    assert suites[0][-1][0].get("type") == "unexpected_pass"


def test_junit_has_one_suite_for_each_file(convert):
    suites = convert([case(0, file="b.json"), case(1, "failed"), case(2, file="b.json")])
    assert [(suite.get("name"), totals(suite), [test.get("name") for test in suite]) for suite in suites] == [
        ("b.json", [2, 0, 0, 0], ["#0 sqrt", "#2 sqrt"]),
        ("a.json", [1, 1, 0, 0], ["#1 sqrt"]),
    ]


def test_junit_shows_a_run_that_was_interrupted_or_empty(convert):
    suites = convert([case(0)], interrupted=True)
    assert totals(suites) == [2, 0, 1, 0]
    assert suites.find(".//error").get("message") == "the run was interrupted"
    assert convert([]).find(".//error").get("message") == "no case ran"


def test_junit_holds_the_details_as_text(convert):
    verdict = convert([failure(2**63 - 1, MARKUP)]).find(".//failure[@type='wrong_value']")
    assert verdict.get("message") == f"message {MARKUP}"
    whole, smallest = verdict.text.split("\nsmallest case: ")
    assert "variant: transposed" in whole
    assert f"out at index {2**53 + 1}: got got {MARKUP}, expected wanted {MARKUP}" in whole
    assert whole.endswith(f"replay: replay {MARKUP}")
    assert smallest.startswith(f"file small {MARKUP}\n  elements: 17")
    assert smallest.endswith(f"replay: replay small {MARKUP}")


@pytest.mark.parametrize(
    "raw",
    [
        rb"\u0001\u001b\u007f",
        rb"\ufffe\uffff",
        b"\xff\xc0\xaf\xed\xa0\x80\xf4\x90\x80\x80\xe2\x82",
        b"\x80" * 3000,
    ],
    ids=["controls", "noncharacters", "invalid", "endless"],
)
def test_junit_replaces_what_xml_forbids(convert, raw):
    report = json.dumps({"format": 1, "cases": [failure(0, "<RAW>") | {"op": "RAW"}]}).encode()
    message = convert(report.replace(b"RAW", raw)).find(".//failure").get("message")
    assert re.fullmatch(r"message <\?+>", message)


def test_junit_keeps_a_long_command_whole(convert):
    replay = "x" + "é€😀" * 1000
    assert convert([case(0, "crashed", replay=replay)]).find(".//error").text.endswith(replay)


def test_a_report_of_the_first_release_converts(command, convert):
    assert totals(convert(OLD_REPORT.encode())) == [3, 1, 1, 0]
    assert json.loads(command("merge", "report.json", status=1).stdout) == json.loads(OLD_REPORT)


DRIVER = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const one = selector => document.querySelector(selector);
const texts = selector => all(selector).map(element => element.textContent);
const listed = () => texts("#cases summary .faint").map(text => text.split("#").pop());
function enter(selector, value) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("input", {bubbles: true}));
  return listed();
}
function click(selector) {
  one(selector).click();
  return listed();
}
const seen = [STEPS].map(step => { try { return step(); } catch (error) { return String(error); } });
document.body.replaceChildren(document.createElement("output"));
one("output").textContent = JSON.stringify(seen);
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Opens report.html, and checks the value of each JavaScript expression in turn."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")

    def run(*steps):
        page = tmp_path / "driven.html"
        script = DRIVER.replace("STEPS", ",".join(f"() => {expression}" for expression, _ in steps))
        page.write_bytes((tmp_path / "report.html").read_bytes() + script.encode())
        offline = [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--no-proxy-server",
        ]
        options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path / 'profile'}"]
        browser = ["chromium", *options, *offline, "--dump-dom", page.as_uri()]
        dom = subprocess.run(browser, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
        seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom, re.S)[1]))
        assert [(expression, value) for (expression, _), value in zip(steps, seen, strict=True)] == list(
            steps
        )

    return run


@pytest.mark.extended
def test_the_page_sums_up_filters_and_turns_pages(convert, browse):
    rare = [
        case(1, "failed", dtype="fp16", rank=0, message="A Dropped tail"),
        case(2, dtype="fp16", rank=0),
        case(3, "timed_out", op="select", expected_to_fail=True),
        case(4, op="select", rank=10, expected_to_fail=True),
        case(5, op="select", rank=2),
    ]
    convert([*(case(number) for number in range(10, 20010)), *rare])
    browse(
        ("texts('h1')", ["✗ 2 of 20,005 cases fail the run"]),
        (
            "texts('#totals button')",
            ["✗ 1 failed", "✗ 1 passed unexpectedly", "~ 1 failed as expected", "✓ 20,002 passed"],
        ),
        (
            "texts('#grids section:first-child :is(th, td)')",
            ["rank", "0", "1", "fp16", "✗ 1/2", "", "fp32", "", "✓ 20000"],
        ),
        (
            "texts('#grids section:last-child :is(th, td)')",
            ["rank", "1", "2", "10", "fp32", "~ 1/1", "✓ 1", "✗ 1/1"],
        ),
        ("listed()", [str(number) for number in (1, 4, 3, *range(10, 107))]),
        ("[click('#next')[0], texts('#shown')]", ["107", ["101 to 200 of 20,005"]]),
        ("click('#grids .bad')", ["1", "2"]),
        ("[one('#dtype').value, one('#next').disabled]", ["fp16", True]),
        ("click('#totals .known')", ["3"]),
        ("click('#clear').length", 100),
        ("enter('#op', 'select')", ["4", "3", "5"]),
        ("enter('#status', 'passed')", ["5"]),
        ("[enter('#dtype', 'fp16'), texts('#shown')]", [[], ["No case matches"]]),
        ("click('#clear') && enter('#text', 'TAIL dropped')", ["1"]),
        ("enter('#text', '#12')", ["12"]),
    )


@pytest.mark.extended
def test_the_page_keeps_text_as_text_and_integers_exact(convert, browse):
    entry = failure(2**63 - 1, MARKUP) | {"op": MARKUP, "dtype": "__proto__", "seconds": float("nan")}
    convert([entry], target=MARKUP, seed=2**64 - 1, interrupted=True)
    smallest = [f"arguments small {MARKUP}", "17", f"message small {MARKUP}", f"out at index {2**53 + 1}"]
    smallest += [f"{name} small {MARKUP}" for name in ("got", "wanted", "file")] + [
        f"replay small {MARKUP}Copy"
    ]
    browse(
        ("[all('img').length, document.title]", [0, "Interrupted after 1 case - Opsmith"]),
        ("texts('#settings')", [f"target {MARKUP} · seed {2**64 - 1}"]),
        ("texts('#grids :is(h3, th[scope=row])')", [MARKUP, "__proto__"]),
        ("listed()", [str(2**63 - 1)]),
        ("texts('details[open] section:last-child dd')", smallest),
        ("texts('details section:first-child code').pop()", f"replay {MARKUP}"),
        ("all('[src], [href]').length", 0),
    )


@pytest.mark.extended
def test_the_page_opens_a_report_of_the_first_release(convert, browse):
    convert(OLD_REPORT.encode())
    browse(
        ("texts('h1')", ["✗ 2 of 3 cases fail the run"]),
        ("click('#grids .bad')", ["1", "0"]),
        ("/undefined|NaN/.test(one('main').textContent)", False),
    )


@pytest.mark.extended
def test_a_run_shows_a_faulty_kernel_in_both_reports(plugin, report, tmp_path, browse):
    tensors = [{"dtype": "fp32", "shape": shape, "range_values": [1, 100]} for shape in ([64], [3, 33])]
    cases = [{"aclnn_name": "Sqrt", "inputs": [tensor]} for tensor in tensors]
    outputs = ["--junit", "report.xml", "--html", "report.html"]
    _, failed = report(cases, *plugin("drops_tail"), "--as-written", *outputs, status=1)
    replays = [failed["replay"], failed["smallest"]["replay"]]
    suites = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert totals(suites) == [2, 1, 0, 0]
    assert re.findall("replay: (.*)", suites.find(".//failure").text) == replays
    browse(
        ("texts('#grids :is(th, td)')", ["rank", "1", "2", "fp32", "✓ 1", "✗ 1/1"]),
        ("texts('details[open] dd:last-child code')", replays),
    )
