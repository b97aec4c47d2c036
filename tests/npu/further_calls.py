"""Calls that OpInfo lacks. Each takes a device, and must give the same there as on the CPU."""

import itertools

import torch
import torch_npu
from torch.nn import functional as f


def r(*shape, device, dtype=torch.float32):
    return torch.randn(shape).to(device, dtype)


def wholes(device):
    return torch.randint(1, 9, (3, 5)).to(device)


def with_gradients(function, *inputs):
    inputs = [x.requires_grad_() for x in inputs]
    result = function(*inputs)
    return result, torch.autograd.grad(
        result, inputs, r(*result.shape, device=result.device, dtype=result.dtype)
    )


def integers(d):
    a, b = wholes(d), wholes(d)
    results = [a & 3, a | 3, a ^ 3, a | b, a ^ b, a << b, a << 2, a >> b, a.gcd(b), a.flatten().bincount()]
    results += [
        a.clone().bitwise_and_(3),
        a.clone().bitwise_xor_(3),
        a.clone().bitwise_xor_(b),
        f.one_hot(a, 9),
    ]
    return [
        *results,
        torch.isin(a, 3),
        torch.isin(3, a),
        torch.repeat_interleave(a[0]),
        a[:2].repeat_interleave(a[:2].flatten()),
    ]


def with_numbers(d):
    x = r(3, 5, device=d) * 9
    results = [
        x.div(2, rounding_mode="trunc"),
        x // 2,
        x.fmod(2),
        torch.remainder(7, x),
        x.abs().xlogy(2),
        torch.xlogy(2, x.abs()),
    ]
    results += [
        x.clone().div_(2, rounding_mode="floor"),
        x.clone().floor_divide_(2),
        x.clone().fmod_(2),
        x.clone().remainder_(2),
        x.clone().xlogy_(2),
    ]
    results += [
        f.hardswish(x.clone(), True),
        f.hardtanh(x.clone(), inplace=True),
        x.clone().fill_diagonal_(1),
    ]
    return [*results, torch._add_relu(x, x.cos()), torch._add_relu_(x.clone(), x.cos())]


def layers(d):
    x, square = r(1, 2, 5, 6, device=d), r(3, 3, device=d)
    return [
        torch.conv_tbc(x[0], r(2, 6, 3, device=d), r(3, device=d), 1),
        with_gradients(lambda x: f.interpolate(x, (3, 4), mode="bicubic", antialias=True), x),
        f.affine_grid(r(1, 2, 3, device=d), (1, 1, 3, 4), False),
        torch.inverse(square),
        torch.slogdet(square),
        torch.range(0, 2, 0.5, device=d),
    ]


def empty_indices(d):
    x, none = r(3, 4, device=d), torch.zeros(0, dtype=torch.int64, device=d)
    x[none] = 1
    x[:, none] = 2
    x[x > 99] = 3
    x[:, x[0] > 99] = 4
    counts = wholes(d)
    counts[none] = counts[:, none] = counts[none, 1] = 0
    return counts, counts[none], counts[none, 1], x, x[none], x[:, none], x[x > 99]


def lists(d):
    a, b = [r(3, device=d), r(2, 2, device=d)], [r(3, device=d), r(2, 2, device=d)]
    factors = torch.tensor([2.0, 3.0])
    return (
        torch._foreach_addcdiv(a, a, b, factors),
        torch._foreach_addcmul(a, a, b, factors),
        torch._foreach_pow(2.0, a),
    )


def training(d):
    results = []
    for options in ({"fused": True}, {"fused": True, "amsgrad": True, "maximize": True}, {"foreach": True}):
        weight = r(7, device=d).requires_grad_()
        optimizer, scaler = (
            torch.optim.AdamW([weight], 0.1, **options),
            torch.amp.GradScaler(d, growth_interval=2),
        )
        for factor in (1, torch.inf, 2, 3):
            optimizer.zero_grad()
            loss = weight.square().sum()
            if "fused" in options:
                loss.backward()
                optimizer.step()
            else:
                scaler.scale(loss * factor).backward()
                scaler.step(optimizer)
                scaler.update()
        results += [weight, torch.tensor(scaler.get_scale())]
    scale, count = torch.full((1,), 4.0, device=d), torch.ones(1, dtype=torch.int32, device=d)
    return [*results, torch._amp_update_scale_(scale, count, torch.zeros(1, device=d), 2.0, 0.5, 2), count]


def either(device, fused, formula):
    return fused if device == "npu" else formula


def rms_norm(d):
    def formula(x, gamma):
        return f.rms_norm(x, gamma.shape, gamma, 1e-3)

    x, other, gamma = r(2, 3, 8, device=d), r(2, 3, 8, device=d), r(8, device=d)
    added = either(
        d,
        lambda: torch_npu.npu_add_rms_norm(x, other, gamma, 1e-3)[::2],
        lambda: (formula(x + other, gamma), x + other),
    )()
    return added, with_gradients(
        either(d, lambda *given: torch_npu.npu_rms_norm(*given, 1e-3)[0], formula), x, gamma
    )


def gates(d):
    x = r(4, 6, device=d)
    swiglu = either(d, torch_npu.npu_swiglu, lambda x, dim: f.silu(x.chunk(2, dim)[0]) * x.chunk(2, dim)[1])
    geglu = either(d, lambda: torch_npu.npu_geglu(x, -1, 0)[0], lambda: x[:, :3] * f.gelu(x[:, 3:]))()
    gelu = either(d, torch_npu.npu_gelu, f.gelu)
    return (
        geglu,
        with_gradients(lambda x: gelu(x, approximate="none"), x),
        *(with_gradients(lambda x, dim=dim: swiglu(x, dim), x) for dim in (0, -1)),
    )


def rotation(d):
    def formula(x, cos, sin, mode):
        if mode == "half":
            return x * cos + torch.cat([-x[..., 4:], x[..., :4]], -1) * sin
        return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin

    inputs, rotate = (
        (r(2, 5, 3, 8, device=d), r(1, 5, 1, 8, device=d), r(1, 5, 1, 8, device=d)),
        either(d, torch_npu.npu_rotary_mul, formula),
    )
    return [
        with_gradients(lambda *given, mode=mode: rotate(*given, mode), *inputs)
        for mode in ("half", "interleave")
    ]


LAYOUTS = {
    "BNSD": lambda x: x,
    "BSND": lambda x: x.transpose(1, 2),
    "BSH": lambda x: x.transpose(1, 2).flatten(2),
    "SBH": lambda x: x.permute(2, 0, 1, 3).flatten(2),
}
ALL_KEYS = torch.ones(5, 7, dtype=torch.bool)
SPARSE_MODES = [  # with the keys that each query sees
    ({"sparse_mode": 0}, ALL_KEYS.tril(1)),
    ({"sparse_mode": 1}, ALL_KEYS.tril(3)),
    ({"sparse_mode": 2}, ALL_KEYS.tril()),
    ({"sparse_mode": 3}, ALL_KEYS.tril(2)),
    ({"sparse_mode": 4, "pre_tockens": 1, "next_tockens": 1}, ALL_KEYS.tril(3).triu(1)),
]


def attention(d):
    results, pattern = [], torch.ones(2048, 2048, dtype=torch.bool).triu(1).to(d)
    for (layout, arranged), (options, seen) in itertools.product(LAYOUTS.items(), SPARSE_MODES):
        shift, mask = r(2, 4, 5, 7, device=d), pattern if options["sparse_mode"] > 1 else ~seen.to(d)

        def attend(
            *qkv, layout=layout, arranged=arranged, options=options, seen=seen, shift=shift, mask=mask
        ):
            if d == "npu":
                return torch_npu.npu_fusion_attention(
                    *map(arranged, qkv), 4, layout, shift, None, mask, 0.3, **options
                )[0]
            return arranged(
                f.scaled_dot_product_attention(
                    *qkv, (0.3 * shift).where(seen, -torch.inf), scale=0.3, enable_gqa=True
                )
            )

        results.append(
            with_gradients(attend, r(2, 4, 5, 8, device=d), r(2, 2, 7, 8, device=d), r(2, 2, 7, 8, device=d))
        )
    return results


def packed_attention(d):
    def fused(*qkv):
        return torch_npu.npu_fusion_attention(
            *qkv, 2, "TND", scale=0.3, actual_seq_qlen=[2, 5], actual_seq_kvlen=[4, 7]
        )[0]

    def formula(*qkv):
        seen = torch.block_diag(torch.ones(2, 4), torch.ones(3, 3)).bool()
        return f.scaled_dot_product_attention(*(x.transpose(0, 1) for x in qkv), seen, scale=0.3).transpose(
            0, 1
        )

    return with_gradients(
        either(d, fused, formula), r(5, 2, 8, device=d), r(7, 2, 8, device=d), r(7, 2, 8, device=d)
    )


def quantised_product(d):
    x, weight = wholes(d).half(), wholes(d).to(torch.int8).T
    scale = torch.tensor([0.5, 1, 2], dtype=torch.half).to(d)
    if d == "npu":
        return torch_npu.npu_weight_quant_batchmatmul(x, weight, scale, scale)
    return x @ ((weight + scale) * scale)


def attention_with_dropout(d):
    """With the identity for values, the result is the weights, and shows which were dropped."""
    query, key, grad = (r(1, 2, 16, 16, device=d) for _ in range(3))
    inputs = [x.requires_grad_() for x in (query, key, torch.eye(16).expand(1, 2, 16, 16).to(d).contiguous())]
    got = f.scaled_dot_product_attention(*inputs, dropout_p=0.25)
    expected = ((query @ key.mT / 4).softmax(-1) * (got != 0) / 0.75) @ inputs[2]
    errors = [
        a - b for a, b in zip(*(torch.autograd.grad(x, inputs, grad) for x in (got, expected)), strict=True)
    ]
    return got - expected, errors, ((got == 0).float().mean() - 0.25).abs() < 0.1


def moments(d):
    """Rounded, since the numbers themselves differ."""
    n = 200_000
    x, ones = torch.empty(n, device=d), torch.ones(n, device=d)
    draws = [
        x.clone().bernoulli_(0.3),
        x.clone().bernoulli_(ones * 0.6),
        x.clone().normal_(1, 2),
        x.clone().random_(2, 7),
        x.clone().uniform_(1, 4),
        x.clone().exponential_(2),
    ]
    draws += [
        torch.normal(1.0, 2.0, (n,), device=d),
        torch.normal(1.0, ones),
        torch.normal(ones, 3.0),
        torch.normal(ones, 2 * ones),
        f.dropout(ones, 0.2),
    ]
    draws.append(torch.multinomial(torch.tensor([0.8, 0.2], device=d), n, True).float())
    order = torch.randperm(99, device=d)
    differ = (torch.rand(9, device=d) != torch.rand(9, device=d)).all(), (order.diff() != 1).any()
    return (
        [each.mul(10).add(0.2).round() for x in draws for each in (x.mean(), x.std())],
        order.sort().values,
        differ,
    )


CALLS = [
    quantised_product,
    integers,
    with_numbers,
    layers,
    empty_indices,
    lists,
    training,
    rms_norm,
    gates,
    rotation,
    attention,
    packed_attention,
    attention_with_dropout,
    moments,
]
