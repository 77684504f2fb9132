"""Choosing where torch computes."""

import torch

from consilience.errors import InvalidInputError


def choose_device(name: str | None) -> torch.device:
    """`cpu`, `cuda`, or otherwise the GPU if there is one."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InvalidInputError("device is cuda, but torch finds no CUDA device here")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
