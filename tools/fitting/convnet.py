"""Trains a plain stack of convolutions in PyTorch, and exports it as half-precision ONNX."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval
from tqdm import trange


class Layer(NamedTuple):
    width: int
    stride: int = 1
    kernel: int = 3
    padding: int = 1
    dilation: int = 1


def build(layers: list[Layer], outputs: int, channels: int = 1) -> nn.Sequential:
    blocks: list[nn.Module] = []
    inputs = channels
    for width, stride, kernel, padding, dilation in layers:
        convolution = nn.Conv2d(inputs, width, kernel, stride, padding, dilation, bias=False)
        blocks += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        inputs = width
    return nn.Sequential(*blocks, nn.Conv2d(inputs, outputs, 1))


def train(network: nn.Sequential, next_loss: Callable[[], Tensor], steps: int, label: str) -> None:
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    progress = trange(steps, desc=label, mininterval=5)
    for _ in progress:
        loss = next_loss()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
    network.eval()


def export(network: nn.Sequential, path: Path) -> None:
    """Writes the network with its batch norms folded in; onnxruntime widens the weights at load."""
    *body, head = network
    convolutions = [fuse_conv_bn_eval(*pair) for pair in zip(body[::3], body[1::3], strict=True)]
    nodes, weights, source = [], [], "input"
    for index, layer in enumerate([*convolutions, head]):
        names = [f"weight{index}", f"bias{index}"]
        for name, tensor in zip(names, [layer.weight, layer.bias], strict=True):
            half = np.ascontiguousarray(tensor.detach().numpy(), np.float16)
            weights.append(numpy_helper.from_array(half, f"half_{name}"))
            nodes.append(
                helper.make_node("Cast", [f"half_{name}"], [name], to=onnx.TensorProto.FLOAT)
            )
        shape = {"strides": layer.stride, "pads": layer.padding * 2, "dilations": layer.dilation}
        target = "output" if layer is head else f"conv{index}"
        nodes.append(helper.make_node("Conv", [source, *names], [target], **shape))
        if layer is not head:
            source = f"relu{index}"
            nodes.append(helper.make_node("Relu", [target], [source]))
    first, last = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, channels, None, None])
        for name, channels in [("input", body[0].in_channels), ("output", head.out_channels)]
    )
    graph = helper.make_graph(nodes, path.stem, [first], [last], weights)
    opset = helper.make_opsetid("", 13)
    onnx.save(helper.make_model(graph, opset_imports=[opset], ir_version=8), path)
