"""Dependencies point one way. docs/architecture.md has the reasons."""

import ast
import graphlib
import re
from itertools import pairwise
from pathlib import Path

import pytest

# In each chain, a layer may use those before it, and whatever they may use. A layer is a folder or a module.
KERNELS = "src/kernels/bodies src/kernels src/kernels/loops"
RUNTIME = (
    "messages settings numbers overlap registry faults queue device options streams memory mappings "
    "extents copies"
)
PACKAGE = "_native _checker _call _filter _torch torch_ops _operators __init__ __main__ testing cluster"


def within(folder, layers):
    return " ".join(f"{folder}/{layer}" for layer in layers.split())


CHAINS = [
    f"include src/core {KERNELS} " + within("src/kernels", "scalar avx2 avx512 avx512vbmi2"),
    "src/kernels/loops src/kernels/neon",
    "src/kernels src/engine src/cuda",
    "src/engine src/table src/predicate src/ops src/ops/call",
    *(f"src/ops/call src/ops/{kind}" for kind in ["pointwise", "reduce", "select", "layout", "order"]),
    f"include aclnn/include aclnn {within('aclnn/runtime', RUNTIME)} aclnn/meta aclnn/steps aclnn/direct",
    "aclnn/steps aclnn/nn",
    "aclnn/meta aclnn/torch",
    "aclnn/runtime/settings aclnn/greeting",
    "include check/base check/case check/reference check/suite check/atk check/python check/target check/run",
    "aclnn check/reference",  # for ACL's interface, its signatures and its numbers of dtypes
    "check/run check/explore check/report cli",
    "check/_host scripts scripts/generate",  # _host is copied out as an archive, so it uses nothing
    "include " + within("python/native", "base call filter") + " python/native",
    "python/native/base python/native/accelerate python/native",
    "python/native/base python/native/checker",
    "check/report python/native/checker",
    within("python/opsmith", PACKAGE),
    within("python/opsmith", "_call _accelerate __init__"),
    "include aclnn/include examples",
    "python/opsmith/cluster examples",
    "examples bench",
    "scripts/generate bench",
]
# Their subfolders are no layers of their own.
UNDIVIDED = {
    "aclnn/torch",
    "python/opsmith/_accelerate",
    "include",
    "src/cuda",
    "aclnn/include",
    "check/reference",
    "examples",
}

PRODUCT = ["aclnn", "bench", "check", "cli", "examples", "include", "python", "scripts", "src"]
INCLUDE_PATH = [".", "src", "include", "aclnn", "aclnn/include", "python/native"]
C_SUFFIXES = {".c", ".h", ".cpp", ".cu", ".def"}


def layers_below():
    direct = {layer: set() for chain in CHAINS for layer in chain.split()}
    for chain in CHAINS:
        for lower, upper in pairwise(chain.split()):
            direct[upper].add(lower)
    below = {}
    for layer in graphlib.TopologicalSorter(direct).static_order():
        below[layer] = {layer}.union(*(below[lower] for lower in direct[layer]))
    return below


BELOW = layers_below()


def layer_of(path):
    candidates = [path.with_suffix(""), path.parent, *(p for p in path.parents if str(p) in UNDIVIDED)]
    return next((str(candidate) for candidate in candidates if str(candidate) in BELOW), None)


def included_by(source, root):
    for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', source.read_text(), re.M):
        places = [source.parent / name, *(root / folder / name for folder in INCLUDE_PATH)]
        yield from [place.resolve() for place in places if place.is_file()][:1]


def imports_that_run(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    only_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if only_for_types else ast.iter_child_nodes(node):
        yield from imports_that_run(child)


def imported_by(source, root):
    for node in imports_that_run(ast.parse(source.read_text())):
        level = getattr(node, "level", 0)
        for base in [source.parents[level - 1]] if level else [root / "python", root]:
            package = base.joinpath(*(getattr(node, "module", None) or "").split("."))
            for alias in node.names:
                # What is imported from a module may be another module, or only a name in it.
                stems = [package.joinpath(*alias.name.split(".")), package]
                files = [Path(f"{stem}{end}") for stem in stems for end in [".py", ".pyi", "/__init__.py"]]
                yield from [file for file in files if file.is_file()][:1]


def dependencies(root):
    """What each source file uses, all relative to the root."""
    readers = dict.fromkeys(C_SUFFIXES, included_by) | {".py": imported_by}
    return {
        source.relative_to(root): {used.relative_to(root) for used in readers[source.suffix](source, root)}
        for folder in PRODUCT
        for source in (root / folder).rglob("*")
        if source.suffix in readers
    }


def faults(root):
    found = set()
    for source, uses in dependencies(root).items():
        if layer := layer_of(source):
            found |= {f"{source} uses {used}" for used in uses if layer_of(used) not in BELOW[layer]}
        else:
            found.add(f"{source} is in no layer")
    return sorted(found)


def test_dependencies_point_one_way(root):
    assert faults(root) == []


def test_the_runtime_declares_its_functions_in_the_header_of_their_own_file(root):
    """A header that declared them all would hide a cycle from the test above."""
    declared = [
        (name, header.with_suffix(".c"))
        for header in (root / "aclnn/runtime").glob("*.h")
        for name in re.findall(r"^(?!static|typedef)\w.*?\b(osm_acl_\w+)\(", header.read_text(), re.M)
    ]
    assert declared
    assert [
        name for name, file in declared if not re.search(rf"^\w.*\b{name}\(", file.read_text(), re.M)
    ] == []


def test_every_top_folder_is_known(root):
    with_code = {path.name for path in root.iterdir() if any(path.glob("*.[ch]")) or any(path.glob("*.py"))}
    assert with_code <= {*PRODUCT, "tests"}


@pytest.mark.parametrize("folder", ["check", "aclnn", "python/native"])
def test_no_modules_use_each_other(root, folder):
    """A module is X.c with X.h."""
    modules = graphlib.TopologicalSorter()
    for source, uses in dependencies(root).items():
        if source.is_relative_to(folder):
            modules.add(
                source.with_suffix(""), *{used.with_suffix("") for used in uses} - {source.with_suffix("")}
            )
    assert list(modules.static_order())


@pytest.mark.parametrize(
    ("source", "text", "used"),
    [
        ("src/core/a.c", '#include "engine/b.h"', "src/engine/b.h"),
        ("src/kernels/avx2/a.c", '#include "../../engine/b.h"', "src/engine/b.h"),
        ("src/ops/select/a.c", '#include "ops/layout/b.h"', "src/ops/layout/b.h"),
        ("src/cuda/a.cu", '#include "ops/call/b.h"', "src/ops/call/b.h"),
        ("check/run/a.c", "#include <core/b.h>", "src/core/b.h"),
        ("check/case/a.h", '#include "check/run/b.h"', "check/run/b.h"),
        ("check/target/a.c", '#include "aclnn/meta/b.h"', "aclnn/meta/b.h"),
        ("aclnn/runtime/copies.c", '#include "meta/b.h"', "aclnn/meta/b.h"),
        ("aclnn/runtime/registry.c", '#include "runtime/mappings.h"', "aclnn/runtime/mappings.h"),
        ("src/kernels/bodies/a.h", '#include "kernels/loops/b.h"', "src/kernels/loops/b.h"),
        ("src/table/a.c", '#include "predicate/b.h"', "src/predicate/b.h"),
        ("src/predicate/a.c", '#include "ops/call/b.h"', "src/ops/call/b.h"),
        ("python/native/call/a.cpp", '#include "filter/b.h"', "python/native/filter/b.h"),
        ("python/native/accelerate/a.cpp", '#include "call/b.h"', "python/native/call/b.h"),
        ("python/native/call/a.cpp", '#include "check/base/b.h"', "check/base/b.h"),
        ("check/_host/a.py", "import opsmith", "python/opsmith/__init__.py"),
        ("python/native/a.cpp", '#include "cli/b.h"', "cli/b.h"),
        (
            "python/opsmith/_call/a.py",
            "def f():\n from opsmith._torch import b",
            "python/opsmith/_torch/b.py",
        ),
        ("python/opsmith/_torch/a.py", "from ..testing.b import c", "python/opsmith/testing/b.py"),
        ("python/opsmith/_operators/a.py", "import opsmith", "python/opsmith/__init__.py"),
    ],
)
def test_a_wrong_dependency_is_found(tmp_path, source, text, used):
    for name, content in [(source, text), (used, "")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert faults(tmp_path) == [f"{source} uses {used}"]


@pytest.mark.parametrize(
    "source", ["src/new/a.c", "src/ops/new/a.c", "aclnn/runtime/new.c", "check/a.c", "python/opsmith/new.py"]
)
def test_an_unknown_folder_is_found(tmp_path, source):
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).touch()
    assert faults(tmp_path) == [f"{source} is in no layer"]
