import re
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest
from conftest import run


def test_generated_files_are_fresh(root, build):
    run(sys.executable, "-m", "scripts.generate", build, "--check", cwd=root)


@pytest.mark.parametrize(
    ("page", "example"), [("README.md", "select_and_root.c"), ("docs/c-api.md", "mask_and_mean.c")]
)
def test_examples_are_shown_whole(root, page, example):
    assert f"```c\n{(root / 'examples' / example).read_text()}```" in (root / page).read_text()


@pytest.mark.parametrize(
    ("example", "printed"),
    [("select_and_root.c", "2\n3\n5\n"), ("mask_and_mean.c", "12\n"), ("filter_rows.c", "0.75\n4\n")],
)
def test_examples_link_as_the_readme_says(root, build, tmp_path, example, printed):
    for folder in [root / "examples", root / "include"]:
        (tmp_path / folder.name).symlink_to(folder)
    (tmp_path / "build").symlink_to(build)
    line = re.search(r"^    (cc .*)", (root / "README.md").read_text(), re.M)[1]
    assert run("sh", "-c", line.replace("select_and_root.c", example), cwd=tmp_path) == printed


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_links_between_pages_lead_somewhere(root):
    links = [
        (page.name, page.parent / (path or page.name), anchor)
        for page in [*root.glob("*.md"), *root.glob("docs/*.md")]
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text())
    ]
    assert links
    assert [each for each in links if not each[1].exists()] == []
    assert [each for each in links if each[2] and each[2] not in anchors_of(each[1])] == []


@pytest.fixture
def checkout(root, build, tmp_path, monkeypatch):
    """A scratch folder that looks like the project's own, with the command and this Python on PATH."""
    (tmp_path / "build").symlink_to(build)
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.setenv("OPSMITH_PYTHON", sys.executable)
    monkeypatch.setenv("PATH", f"{build}:{Path(sys.executable).parent}", prepend=":")
    return tmp_path


def steps_in(text):
    """Each script, with the lines that the page says it prints."""
    return re.findall(r"```sh\n(.*?)```\n\n((?:    .*?\n)+)", text, re.S)


def assert_prints(script, promised, folder):
    shown = subprocess.run(script, shell=True, cwd=folder, stdout=PIPE, stderr=STDOUT, text=True).stdout
    assert [line for line in promised.splitlines() if line.strip() not in shown] == [], shown


@pytest.mark.parametrize(
    "page", ["../README", "aclnn", "cases", "checks", "operators", "reports", "runner", "torch"]
)
def test_a_pages_first_commands_print_what_it_says(root, checkout, page):
    assert_prints(*steps_in((root / "docs" / f"{page}.md").read_text())[0], checkout)


def first_python_of(page):
    return re.search(r"```python\n(.*?)```", page.read_text(), re.S)[1]


@pytest.mark.parametrize("page", ["filter", "python", "torch"])
def test_a_pages_first_program_prints_what_it_says(root, tmp_path, page):
    example = first_python_of(root / "docs" / f"{page}.md")
    promised = re.findall(r"^print.*# (.*)", example, re.M)
    assert run(sys.executable, "-c", example, cwd=tmp_path).splitlines() == promised != []


def test_the_example_for_pytest_passes(root, tmp_path):
    (tmp_path / "test_mine.py").write_text(first_python_of(root / "docs" / "testing-your-function.md"))
    assert " passed" in run(sys.executable, "-m", "pytest", "-q", cwd=tmp_path)


def test_the_guide_quotes_the_files_that_it_links_to(root):
    guide = (root / "docs" / "adding-an-operator.md").read_text()
    quoted = re.findall(r"```c\n(.*?)```", guide, re.S)
    files = [root / name for name in re.findall(r"\]\(\.\./([^)#]+)", guide)]
    source = "".join("".join(file.read_text().split()) for file in files if file.is_file())
    assert quoted
    assert [block for block in quoted if "".join(block.split()) not in source] == []


@pytest.mark.parametrize("part", [1, 2])
@pytest.mark.extended
def test_the_tutorial_shows_what_happens(root, checkout, part):
    steps = steps_in((root / "docs" / "tutorial.md").read_text().split("\n## ")[part])
    assert len(steps) == 4
    for script, promised in steps:
        assert_prints(script, promised, checkout)
