"""The programs in examples/torch/ print the same under the launcher, and Opsmith serves each of them."""

import runpy
import sys

import torch
from conftest import run
from opsmith._native import served_calls
from stock import needs_accelerate

# One process for all four, since importing torch takes longer than they do.
DRIVER = """
import runpy, sys, torch
from opsmith._native import served_calls

torch.set_num_threads(int(sys.argv[1]))
for path in sys.argv[2:]:
    before = served_calls()["aten::index.Tensor"]
    runpy.run_path(path, run_name="__main__")
    assert served_calls()["aten::index.Tensor"] > before, path
"""


@needs_accelerate
def test_results_are_identical_under_the_launcher(root, tmp_path, capsys):
    programs = sorted((root / "examples" / "torch").glob("*.py"))
    before = served_calls()
    with torch.random.fork_rng(devices=[]):
        for program in programs:
            assert "opsmith" not in program.read_text()
            runpy.run_path(program, run_name="__main__")
    assert served_calls() == before
    stock = capsys.readouterr().out
    assert stock.count("\ndigest ") == 4

    driver = tmp_path / "driver.py"
    driver.write_text(DRIVER)
    assert (
        run(sys.executable, "-m", "opsmith", driver, str(torch.get_num_threads()), *programs, cwd=root)
        == stock
    )
