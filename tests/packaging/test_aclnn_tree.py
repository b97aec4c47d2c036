"""The examples, built against the installed aclnn tree, and the runner on both kinds of library."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import run


@pytest.fixture(scope="module")
def cann(prefix):
    return prefix / "lib" / "opsmith" / "cann"


@pytest.fixture(scope="module")
def built(root, cann, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aclnn")
    for name in ["Makefile", "client.c", "client.cpp", "plugin.c"]:
        shutil.copy(root / "examples" / "aclnn" / name, folder)
    run("make", f"CANN={cann}", cwd=folder)
    return folder


@pytest.mark.parametrize("strict", ["0", "1"])
def test_the_clients_run(built, strict):
    assert run("./c_client", cwd=built, OPSMITH_ACL_STRICT=strict) == "2\n3\n5\n"
    assert run("./cpp_client", cwd=built, OPSMITH_ACL_STRICT=strict) == "20\n10 30 40\n"


def test_that_setting_makes_the_installed_tree_strict(built, cann, tmp_path):
    wrong = (built / "client.c").read_text().replace("HOST_TO_DEVICE", "DEVICE_TO_DEVICE")
    (tmp_path / "client.c").write_text(wrong)
    run("make", "-f", built / "Makefile", f"CANN={cann}", "c_client", cwd=tmp_path)
    run("./c_client", cwd=tmp_path, OPSMITH_ACL_STRICT="0")
    settings = os.environ | {"OPSMITH_ACL_STRICT": "1"}
    refused = subprocess.run("./c_client", cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert "is host memory" in refused.stderr


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_each_header_stands_alone(cann, language):
    headers = list((cann / "include").rglob("*.h"))
    assert cann / "include/aclnnop/level2/aclnn_sqrt.h" in headers
    run(*language, "-fsyntax-only", "-Wall", "-pedantic", "-Werror", "-Iinclude", *headers, cwd=cann)


def test_everything_declared_is_exported_and_the_library_is_not(root, cann):
    text = "".join(path.read_text() for path in (cann / "include").rglob("*.h"))
    declared = set(re.findall(r"^[a-z][\w *]*?\b((?:acl|Acl|osmAcl)\w+)\(", text, re.M))
    libraries = [each for each in (cann / "lib64").iterdir() if each.name != "libopapi_torch.so"]
    listed = run("nm", "-D", "--defined-only", "--just-symbols", *libraries, cwd=cann).split()
    for_torch_npu = "".join(
        (root / "aclnn" / each).read_text() for each in ("CMakeLists.txt", "runtime/options.h")
    )
    unlisted = set(re.findall(r"\w+", for_torch_npu)) - declared
    assert {name for name in listed if not name.startswith(("osm_acl_", "/"))} - unlisted == declared


def statuses(command, tmp_path, library, *arguments, status):
    command("run", "--target", f"aclnn:{library}", "--json", "report.json", *arguments, status=status)
    return json.loads((tmp_path / "report.json").read_text())["cases"]


def test_the_runner_drives_libopapi(command, root, cann, tmp_path):
    cases = statuses(command, tmp_path, cann / "lib64/libopapi.so", root / "examples/cases.json", status=1)
    assert [c["status"] for c in cases] == ["passed"] * 3 + ["unsupported"] * 2 + ["passed"]
    assert "aclnnCondTakeGetWorkspaceSize" in cases[3]["message"]


@pytest.mark.extended
def test_the_built_in_suite_passes_for_the_operators_that_have_entry_points(command, cann, tmp_path):
    cases = statuses(command, tmp_path, cann / "lib64/libopapi.so", status=0)
    assert {c["status"] for c in cases} == {"passed"}


def test_the_built_in_suite_reaches_the_operators_of_the_table(command, root, cann, tmp_path):
    cases = statuses(
        command, tmp_path, cann / "lib64/libopapi.so", "--max-elements", "512", "--as-written", status=0
    )
    operators = set(re.findall(r"\) = (\w+)", (root / "aclnn/signatures.txt").read_text()))
    assert {c["op"] for c in cases if c["checked"]} == operators


def test_the_runner_drives_the_plug_in_and_names_what_it_lacks(command, root, built, tmp_path):
    shutil.copy(built / "libplugin.so", tmp_path)
    cases = statuses(command, tmp_path, "libplugin.so", root / "examples/cases.json", status=1)
    assert {c["status"] for c in cases if c["op"] == "channel_shuffle"} == {"passed"}
    assert cases[0]["status"] == "unsupported"
    assert cases[0]["message"] == "the library has no symbol aclnnSqrtGetWorkspaceSize"


def test_a_library_that_does_not_load_is_a_wrong_call(command):
    assert "no/such.so" in command("run", "--target", "aclnn:no/such.so", status=2).stderr
