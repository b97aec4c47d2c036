"""Removes the padding from a batch of token embeddings and puts it back, with Opsmith and with PyTorch.

A transformer does this around layers that should not spend time on padding. Run it with --help for the sizes.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import opsmith
import torch
from torch import Tensor

RoundTrip = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def with_opsmith(embeddings: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """From (batch, length, width) and a (batch, length) mask to (tokens, width), and back."""
    tokens = opsmith.compress(embeddings, mask)
    return tokens, opsmith.uncompress(tokens, mask)


def with_torch_mask(embeddings: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    tokens = embeddings[mask]
    return tokens, torch.zeros_like(embeddings).index_put_((mask,), tokens)


def with_torch_indices(embeddings: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Finds the indices once, and keeps them for the way back."""
    kept = mask.flatten().nonzero().flatten()
    rows = embeddings.flatten(0, 1)
    tokens = rows.index_select(0, kept)
    return tokens, torch.zeros_like(rows).index_copy_(0, kept, tokens).view_as(embeddings)


TORCH_FORMS: dict[str, RoundTrip] = {
    "torch x[mask], index_put_": with_torch_mask,
    "torch index_select, index_copy_": with_torch_indices,
}
CONTENDERS: dict[str, RoundTrip] = {"opsmith": with_opsmith, **TORCH_FORMS}


def make_batch(batch: int, length: int, width: int, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Sequences have 1 to `length` tokens, so about half of the batch is padding."""
    seeded = torch.Generator().manual_seed(0)
    lengths = torch.randint(1, length + 1, (batch, 1), generator=seeded)
    return torch.randn(batch, length, width, generator=seeded).to(dtype), torch.arange(length) < lengths


def assert_all_agree(embeddings: Tensor, mask: Tensor) -> None:
    expected = with_opsmith(embeddings, mask)
    for form in TORCH_FORMS.values():
        torch.testing.assert_close(form(embeddings, mask), expected, rtol=0, atol=0)


def median_seconds(embeddings: Tensor, mask: Tensor, rounds: int) -> dict[str, float]:
    """The contenders take turns, so that a busy moment hits them alike. Each pays for freeing its results."""
    seconds: dict[str, list[float]] = {name: [] for name in CONTENDERS}
    for _ in range(rounds):
        for name, round_trip in CONTENDERS.items():
            round_trip(embeddings, mask)  # untimed: the last contender's threads may still be spinning
            start = time.perf_counter()
            round_trip(embeddings, mask)
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--batch", type=positive, default=32, help="sequences")
    parser.add_argument("--length", type=positive, default=512, help="tokens in the longest")
    parser.add_argument("--width", type=positive, default=768, help="numbers per token")
    parser.add_argument(
        "--dtype", choices=["float32", "bfloat16", "float16"], default="float32", help="theirs"
    )
    parser.add_argument("--rounds", type=positive, default=25, help="turns of each contender")
    parser.add_argument(
        "--threads", type=positive, default=opsmith.get_num_threads(), help="for both libraries"
    )
    options = parser.parse_args()
    opsmith.set_num_threads(options.threads)
    torch.set_num_threads(options.threads)

    embeddings, mask = make_batch(options.batch, options.length, options.width, getattr(torch, options.dtype))
    assert_all_agree(embeddings, mask)
    print(
        f"{tuple(embeddings.shape)} {options.dtype}, {int(mask.sum())} of {mask.numel()} tokens kept, "
        f"{options.threads} threads; the results are equal"
    )
    seconds = median_seconds(embeddings, mask, options.rounds)
    for name, median in seconds.items():
        print(f"{name:32}{median * 1e3:9.3f} ms")
    fastest = min(TORCH_FORMS, key=seconds.__getitem__)
    print(f"speed-up over the faster form ({fastest}): {seconds[fastest] / seconds['opsmith']:.2f}x")


if __name__ == "__main__":
    main()
