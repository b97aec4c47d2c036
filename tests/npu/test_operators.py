"""PyTorch's operators on torch_npu give the CPU's results, or are refused."""

from collections import Counter

import pytest
import reach
import survey
import torch
from further_calls import CALLS

# What torch_npu itself does otherwise, before or after its aclnn calls.
OWN_DIFFERENCES = {
    "nn.functional.gelu": "it calls aclnnGelu, the form with tanh, whichever is asked for",
    "nn.functional.max_pool1d": "it returns the device's private mask as the indices",
    "nn.functional.max_pool2d": "the same",
    "native_batch_norm": "in evaluation its saved statistics have a shape, and the CPU's are empty",
    "_native_batch_norm_legit": "the same",
    "native_layer_norm": "it gives an empty input's statistics another shape",
    "nn.functional.binary_cross_entropy_with_logits": "it declares that the target has no gradient",
}
# torch_npu calls another in its place, but only if this exists.
ONLY_PRESENT = {"LogSigmoid"}


@pytest.fixture(scope="module")
def results():
    return survey.survey(list(survey.OPERATORS))


def test_none_is_wrong_or_crashes(results):
    wrong = {
        (name, form): verdict
        for name, forms in results[0].items()
        for form, verdict in forms.items()
        if verdict[0] not in ("agrees", "refused") and name not in OWN_DIFFERENCES
    }
    assert not wrong


def test_each_own_difference_is_still_one(results):
    assert {name for name in OWN_DIFFERENCES if "differs" not in dict(results[0][name].values())} == set()


def test_most_agree(results):
    plain = [forms for name, forms in results[0].items() if not name.startswith("_foreach")]
    counts = Counter((form, verdict[0]) for forms in plain for form, verdict in forms.items())
    print(dict(counts))
    assert counts["float32", "agrees"] >= 570
    assert min(counts["float16", "agrees"], counts["bfloat16", "agrees"]) >= 400
    assert counts["gradient", "agrees"] >= 350


@pytest.mark.parametrize("call", CALLS)
def test_further_calls(call, results):  # the survey forks, so it comes before this process has a device
    torch.manual_seed(0)
    expected = call("cpu")
    torch.manual_seed(0)
    torch.testing.assert_close(
        call("npu"), expected, rtol=1e-4, atol=1e-4, check_device=False, check_dtype=False
    )


def test_every_row_is_reached(results):
    assert set(reach.ROWS) - results[1] - reach.REACHED == ONLY_PRESENT
