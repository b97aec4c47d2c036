"""The scale-invariant loss of depth estimation, over the pixels that were measured, and its gradient."""

import hashlib

import torch
from torch import Tensor

BATCH, HEIGHT, WIDTH = 8, 352, 704
NEAREST, FARTHEST = 1e-3, 80.0  # metres


def make_inputs() -> tuple[Tensor, Tensor]:
    """A network's depths, and a lidar's, which are 0 in the sky and between its scattered echoes."""
    torch.manual_seed(0)
    shape = (BATCH, 1, HEIGHT, WIDTH)
    depth = torch.linspace(100, 3, HEIGHT)[:, None] * (0.5 + torch.rand(shape))
    is_measured = torch.rand(shape) < 0.3
    is_measured[:, :, : HEIGHT // 4] = False
    predicted = depth * (0.1 * torch.randn(shape)).exp()
    return predicted.requires_grad_(), depth * is_measured


def silog_loss(predicted: Tensor, measured: Tensor) -> Tensor:
    is_valid = (measured > NEAREST) & (measured < FARTHEST)
    error = predicted[is_valid].log() - measured[is_valid].log()
    return 10 * (error.square().mean() - 0.85 * error.mean().square()).sqrt()


def run(predicted: Tensor, measured: Tensor) -> tuple[Tensor, Tensor]:
    predicted.grad = None
    loss = silog_loss(predicted, measured)
    loss.backward()
    return loss.detach(), predicted.grad


if __name__ == "__main__":
    loss, gradient = results = run(*make_inputs())
    print(f"loss {loss:.5f}, with a gradient at {gradient.count_nonzero()} of {gradient.numel()} pixels")
    print("digest", hashlib.sha256(b"".join(each.numpy().tobytes() for each in results)).hexdigest()[:16])
