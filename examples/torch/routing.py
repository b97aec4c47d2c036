"""Routes each token of a padded batch to one of several experts, as a Switch layer does.

The experts are low-rank adapters. With full feed-forward experts, the time would go to matrix products.
"""

import hashlib

import torch
from torch import Tensor

BATCH, LENGTH, WIDTH = 32, 512, 256
EXPERTS, RANK, CAPACITY_FACTOR = 8, 16, 1.1


def make_inputs() -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Hidden states, which of them are not padding, and the weights of the router and of the experts."""
    torch.manual_seed(0)
    is_token = torch.arange(LENGTH) < torch.randint(LENGTH // 4, LENGTH + 1, (BATCH, 1))
    router = torch.randn(WIDTH, EXPERTS) / WIDTH**0.5
    down = torch.randn(EXPERTS, WIDTH, RANK) / WIDTH**0.5
    up = torch.randn(EXPERTS, RANK, WIDTH) / RANK**0.5
    return torch.randn(BATCH, LENGTH, WIDTH), is_token, router, down, up


def run(hidden: Tensor, is_token: Tensor, router: Tensor, down: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the layer's output, and each expert's load. Tokens beyond its capacity pass unchanged."""
    tokens = hidden[is_token]
    gates, choices = (tokens @ router).softmax(dim=-1).max(dim=-1)
    routes = torch.nn.functional.one_hot(choices, EXPERTS)
    capacity = int(CAPACITY_FACTOR * len(tokens) / EXPERTS)
    routes = routes.bool() & (routes.cumsum(dim=0) <= capacity)

    for expert in range(EXPERTS):
        is_routed = routes[:, expert]
        batch = tokens[is_routed]
        tokens[is_routed] = batch + gates[is_routed, None] * ((batch @ down[expert]).relu() @ up[expert])

    output = torch.zeros_like(hidden)
    output[is_token] = tokens
    return output, routes.sum(dim=0)


if __name__ == "__main__":
    _, loads = results = run(*make_inputs())
    print(f"{loads.sum()} tokens routed: {loads.tolist()}")
    print("digest", hashlib.sha256(b"".join(each.numpy().tobytes() for each in results)).hexdigest()[:16])
