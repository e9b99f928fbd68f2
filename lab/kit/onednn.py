"""Faster float32 matrix products on a CPU."""

from contextlib import ExitStack

import torch
from torch import nn
from transformers import PreTrainedModel


def multiply_with_onednn(model: PreTrainedModel, undo: ExitStack) -> None:
    """Send float32 linear layers on a CPU through oneDNN, which PyTorch does for bfloat16 only.

    The default library leaves half the speed of some processors unused. PyTorch picks oneDNN when
    a layer's input is in oneDNN's layout, and reads the weights where they are, without a copy.
    """
    if model.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return
    for layer in model.modules():
        # Exact types, because quantized layers and weights are subclasses with their own kernels.
        plain = type(layer) is nn.Linear and type(layer.weight) is nn.Parameter
        if plain and layer.weight.dtype == torch.float32:
            undo.enter_context(layer.register_forward_pre_hook(lambda _, x: x[0].to_mkldnn()))
            undo.enter_context(layer.register_forward_hook(lambda _, __, y: y.to_dense()))
