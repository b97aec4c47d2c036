import re
import subprocess
import sys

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


def test_links_between_pages_lead_somewhere(root):
    pages = [root / "README.md", *(root / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_guide_quotes_the_files_that_it_links_to(root):
    guide = (root / "docs" / "adding-an-operator.md").read_text()
    quoted = re.findall(r"```c\n(.*?)```", guide, re.S)
    files = [root / name for name in re.findall(r"\]\(\.\./([^)#]+)", guide)]
    source = "".join("".join(file.read_text().split()) for file in files if file.is_file())
    assert quoted
    assert [block for block in quoted if "".join(block.split()) not in source] == []


@pytest.mark.parametrize("part", [1, 2])
@pytest.mark.extended
def test_the_tutorial_shows_what_happens(root, build, tmp_path, monkeypatch, part):
    monkeypatch.setenv("OPSMITH_PYTHON", sys.executable)
    (tmp_path / "build").symlink_to(build)
    (tmp_path / "examples").symlink_to(root / "examples")
    text = (root / "docs" / "tutorial.md").read_text().split("\n## ")[part]
    steps = re.findall(r"```sh\n(.*?)```\n\n((?:    .*?\n)+)", text, re.S)
    assert len(steps) == 4
    for script, promised in steps:
        shown = subprocess.run(script, shell=True, cwd=tmp_path, capture_output=True, text=True).stdout
        assert [line for line in promised.splitlines() if line.strip() not in shown] == []
