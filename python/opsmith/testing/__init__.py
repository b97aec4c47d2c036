"""Runs Opsmith's cases and checks on any callable, such as a custom PyTorch operator.

@pytest.mark.parametrize("case", opsmith.testing.cases("sqrt"))
def test_my_sqrt(case):
    opsmith.testing.check(case, my_sqrt)
"""

from opsmith.testing._cases import Case, TensorSpec, cases
from opsmith.testing._check import check
from opsmith.testing._verdicts import CannotRunError

__all__ = ["CannotRunError", "Case", "TensorSpec", "cases", "check"]
