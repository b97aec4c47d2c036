"""npu_fusion_attention: dropout(softmax(mask(scale * (query @ key^T + pse)))) @ value."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor

from opsmith_bridge.contracts import Results, dropped

_STATISTICS_WIDTH = 8  # each row's maximum and sum are repeated this often
_BY_MASK_AND_BAND, _BY_MASK, _CAUSAL_FROM_START, _CAUSAL_FROM_END, _BAND_FROM_END = range(5)


class Attention(NamedTuple):
    """Inside, tensors are (batch, heads, sequence, width). Several query heads may share one of keys."""

    scale: float
    keep: float
    before: int
    after: int
    heads: int
    layout: str
    sparse_mode: int
    pse: Tensor | None
    drop_mask: Tensor | None
    mask: Tensor | None

    def _inward(self, query: Tensor, *others: Tensor) -> list[Tensor]:
        """The last two are the key and the value."""
        tensors, layout = [query, *others], self.layout.upper()
        if layout not in ("BSH", "SBH", "BSND", "BNSD"):
            raise ValueError(f"layout is {self.layout}; expected BSH, SBH, BSND or BNSD")
        if layout.endswith("H"):
            key_heads = others[-2].shape[-1] * self.heads // query.shape[-1]
            counts = [self.heads] * (len(others) - 1) + [key_heads] * 2
            tensors = [x.unflatten(-1, (count, -1)) for x, count in zip(tensors, counts, strict=True)]
        return [x.permute([layout.replace("H", "ND").index(axis) for axis in "BNSD"]) for x in tensors]

    def _outward(self, x: Tensor) -> Tensor:
        layout = self.layout.upper()
        x = x.permute(["BNSD".index(axis) for axis in layout.replace("H", "ND")])
        return x.flatten(-2) if layout.endswith("H") else x

    def _left_out(self, queries: int, keys: int) -> Tensor | None:
        """From mode 2 on the mask is only a pattern, whose presence asks for the mode's own."""
        mode, before, after = self.sparse_mode, self.before, self.after
        if mode > _BAND_FROM_END:
            raise ValueError(f"sparseMode is {mode}; expected 0 to 4")
        if self.mask is None:
            return None
        given = self.mask[..., :queries, :keys].bool() if mode <= _BY_MASK else None
        if mode == _BY_MASK or (mode == _BY_MASK_AND_BAND and before >= queries and after >= keys):
            return given
        if mode in (_CAUSAL_FROM_START, _CAUSAL_FROM_END):
            before, after = queries + keys, 0
        ahead = (
            torch.arange(keys)
            - torch.arange(queries)[:, None]
            - (keys - queries) * (mode >= _CAUSAL_FROM_END)
        )
        outside = (ahead > after) | (ahead < -before)
        return outside if given is None else outside | given

    def _weights(self, query: Tensor, key: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """With the maxima and sums of their softmax. A query that is left no key has zeros."""
        scores = _product(query, key.mT)
        if self.pse is not None:
            scores += self.pse
        scores *= self.scale
        if (left_out := self._left_out(*scores.shape[-2:])) is not None:
            scores.masked_fill_(left_out, -torch.inf)
        maxima = scores.amax(-1, keepdim=True).clamp_min_(torch.finfo(scores.dtype).min)
        sums = scores.sub_(maxima).exp_().sum(-1, keepdim=True)
        return scores.div_(sums.clamp_min(1)), maxima, sums

    def _dropped(self, x: Tensor) -> Tensor:
        return x if self.drop_mask is None else dropped(x, self.drop_mask, 1 - self.keep)

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Results:
        query, key, value = self._inward(query, key, value)
        weights, *statistics = self._weights(query, key)
        out = self._outward(_product(self._dropped(weights), value))
        return *(each.expand(-1, -1, -1, _STATISTICS_WIDTH) for each in statistics), None, out

    def backward(self, query: Tensor, key: Tensor, value: Tensor, grad: Tensor) -> Results:
        query, grad, key, value = self._inward(query, grad, key, value)
        weights = self._weights(query, key)[0]
        of_weights = self._dropped(_product(grad, value.mT))
        of_scores = torch._softmax_backward_data(of_weights, weights, -1, weights.dtype).mul_(self.scale)
        of_key = _grouped(of_scores, key).mT @ _grouped(query, key)
        of_value = _grouped(self._dropped(weights), key).mT @ _grouped(grad, key)
        of_pse = None if self.pse is None else of_scores.sum_to_size(self.pse.shape)
        return *map(self._outward, (_product(of_scores, key), of_key, of_value)), of_pse

    def _sequences(
        self, query_ends: Sequence[int], key_ends: Sequence[int]
    ) -> Iterator[tuple["Attention", Any, Any]]:
        """In the layout TND they lie in a row. Each is a batch of one, with its own bits of dropout."""
        queries, keys = ([slice(*each) for each in pairwise([0, *ends])] for ends in (query_ends, key_ends))
        first = 0
        for own, others in zip(queries, keys, strict=True):
            bits = self.heads * (own.stop - own.start) * (others.stop - others.start)
            drop_mask = None if self.drop_mask is None else self.drop_mask.roll(-(first // 8))
            first += bits
            if bits > 0:
                yield self._replace(layout="BSND", drop_mask=drop_mask), (None, own), (None, others)

    def forward_packed(self, query: Tensor, key: Tensor, value: Tensor, *ends: Sequence[int]) -> Results:
        maxima, sums, out = (
            query.new_zeros(*query.shape[:2], n) for n in (*[_STATISTICS_WIDTH] * 2, value.shape[2])
        )
        for one, own, others in self._sequences(*ends):
            results: Any = one.forward(query[own], key[others], value[others])
            maxima[own], sums[own], out[own] = (
                results[0].transpose(1, 2),
                results[1].transpose(1, 2),
                results[3],
            )
        return maxima, sums, None, out

    def backward_packed(
        self, query: Tensor, key: Tensor, value: Tensor, grad: Tensor, *ends: Sequence[int]
    ) -> Results:
        of_query, of_key, of_value = map(torch.zeros_like, (query, key, value))
        for one, own, others in self._sequences(*ends):
            of_query[own], of_key[others], of_value[others], _ = one.backward(
                query[own], key[others], value[others], grad[own]
            )
        return of_query, of_key, of_value, None


def _grouped(x: Tensor, key: Tensor) -> Tensor:
    """The heads that share one of keys, as one longer sequence."""
    return x.reshape(x.shape[0], key.shape[1], x.shape[1] // key.shape[1] * x.shape[2], x.shape[3])


def _product(x: Tensor, shared: Tensor) -> Tensor:
    return (_grouped(x, shared) @ shared).view(*x.shape[:3], shared.shape[3])
