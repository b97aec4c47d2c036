import runpy
import sys
from pathlib import Path

import opsmith
import pytest
import torch

EXAMPLE = str(Path(__file__).resolve().parents[2] / "examples" / "unpad_tokens.py")


@pytest.fixture(autouse=True)
def small_batch(monkeypatch):
    monkeypatch.setattr(sys, "argv", [EXAMPLE, "--batch=3", "--length=9", "--width=5", "--rounds=1"])
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)


def test_unpad_tokens_runs(capsys):
    runpy.run_path(EXAMPLE, run_name="__main__")
    printed = capsys.readouterr().out
    assert "the results are equal" in printed
    assert "speed-up over the faster form (torch " in printed


def test_unpad_tokens_notices_wrong_padding(monkeypatch):
    uncompress = opsmith.uncompress
    monkeypatch.setattr(opsmith, "uncompress", lambda tokens, mask: uncompress(tokens, mask, fill_value=1))
    with pytest.raises(AssertionError, match="not equal"):
        runpy.run_path(EXAMPLE, run_name="__main__")
