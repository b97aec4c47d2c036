"""Targets for the runner, which compute on torch_npu."""

import torch


def sqrt(x):
    return x.npu().sqrt().cpu()


def masked_select(x, mask):
    return x.npu().masked_select(mask.npu()).cpu()


def channel_shuffle(x, groups):
    return torch.channel_shuffle(x.npu(), groups).cpu()
