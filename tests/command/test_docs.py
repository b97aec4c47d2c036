import re


def test_the_operator_page_matches_the_declarations(command, root):
    assert (root / "docs" / "operators.md").read_text() == command("ops", "--markdown").stdout, (
        "run make docs"
    )


def test_the_readme_shows_the_example_that_is_compiled(root):
    shown = re.search(r"```c\n(.*?)```", (root / "README.md").read_text(), re.S)[1]
    assert shown == (root / "examples" / "select_and_root.c").read_text()


def test_links_between_pages_lead_somewhere(root):
    pages = [root / "README.md", *(root / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_guide_quotes_the_real_operator(root):
    quoted = re.findall(r"```c\n(.*?)```", (root / "docs" / "adding-an-operator.md").read_text(), re.S)
    files = ["src/ops/masked_fill.c", "aclnn/ops/masked_fill_scalar.c"]
    source = "".join("".join((root / name).read_text().split()) for name in files)
    assert quoted
    assert [block for block in quoted if "".join(block.split()) not in source] == []
