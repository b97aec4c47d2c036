"""Dependencies point one way. docs/architecture.md has the reasons."""

import ast
import graphlib
import re
from itertools import pairwise
from pathlib import Path

import pytest

# In each chain, a layer may use those before it, and whatever they may use. A layer is a folder or a module.
LIBRARY = "include src/core src/kernels src/engine"
CHAINS = [
    *(
        f"{LIBRARY} src/ops src/ops/call src/ops/{kind}"
        for kind in ["pointwise", "reduce", "select", "layout"]
    ),
    "src/ops/call src/table",
    f"{LIBRARY} src/cuda",
    "include aclnn/include aclnn aclnn/runtime aclnn/meta aclnn/steps aclnn/direct",
    "aclnn/steps aclnn/nn",
    "include check/base check/case check/reference check/suite check/atk check/python check/target check/run",
    "aclnn check/reference",  # for ACL's interface, its signatures and its numbers of dtypes
    "check/run check/explore check/report cli scripts",
    "check/report python/native",
    " ".join(
        f"python/opsmith/{part}"
        for part in [
            "_host",
            "_native",
            "_checker",
            "_arrays",
            "_tables",
            "_torch",
            "torch_ops",
            "_operators",
            "__init__",
            "__main__",
            "_trial",
            "testing",
            "cluster",
        ]
    ),
    "include aclnn/include examples",
    "python/opsmith/cluster examples",
    "examples bench",
]
# Their subfolders are no layers of their own.
UNDIVIDED = {"include", "src/kernels", "src/cuda", "aclnn/include", "check/reference", "examples"}

PRODUCT = ["aclnn", "bench", "check", "cli", "examples", "include", "python", "scripts", "src"]
INCLUDE_PATH = [".", "src", "include", "aclnn", "aclnn/include"]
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


def test_every_top_folder_is_known(root):
    with_code = {path.name for path in root.iterdir() if any(path.glob("*.[ch]")) or any(path.glob("*.py"))}
    assert with_code <= {*PRODUCT, "tests"}


def test_no_modules_of_the_checker_use_each_other(root):
    """A module is X.c with X.h."""
    modules = graphlib.TopologicalSorter()
    for source, uses in dependencies(root).items():
        if source.parts[0] == "check":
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
        ("aclnn/runtime/a.c", '#include "meta/b.h"', "aclnn/meta/b.h"),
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


@pytest.mark.parametrize("source", ["src/new/a.c", "src/ops/new/a.c", "check/a.c", "python/opsmith/new.py"])
def test_an_unknown_folder_is_found(tmp_path, source):
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).touch()
    assert faults(tmp_path) == [f"{source} is in no layer"]
