"""Minivision's MiniFASNet, with or without squeeze-and-excitation."""

import numpy as np

from edge.arrays import Array
from edge.networks.conversion.checkpoint import read_checkpoint
from edge.networks.conversion.graph import INPUT, Graph

_STAGES = ("conv_23", "conv_3", 4), ("conv_34", "conv_4", 6), ("conv_45", "conv_5", 2)


class _Builder:
    def __init__(self, weights: dict[str, Array]) -> None:
        self.graph, self.weights = Graph(), weights

    def folded(self, layer: str, norm: str) -> tuple[Array, Array]:
        """A layer's weights and bias, with its batch norm folded in."""
        gain, shift, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + np.float32(1e-5))
        return (self.weights[f"{layer}.weight"].T * scale).T, shift - mean * scale

    def unit(self, x: str, name: str, stride: int = 1) -> str:
        filters, bias = self.folded(f"{name}.conv", f"{name}.bn")
        groups = len(filters) if name.endswith("_dw") else 1
        x = self.graph.convolve(x, filters, bias, stride, int(filters.shape[-1] == 3), groups)
        slopes = self.weights.get(f"{name}.prelu.weight")
        return x if slopes is None else self.graph.add("PRelu", x, slopes[:, None, None])

    def bottleneck(self, x: str, name: str, stride: int) -> str:
        y = self.unit(x, f"{name}.conv")
        y = self.unit(y, f"{name}.conv_dw", stride)
        y = self.unit(y, f"{name}.project")
        if f"{name}.se_module.fc1.weight" in self.weights:
            gate = self.graph.add("GlobalAveragePool", y)
            for step, activation in (1, "Relu"), (2, "Sigmoid"):
                layer = self.folded(f"{name}.se_module.fc{step}", f"{name}.se_module.bn{step}")
                gate = self.graph.add(activation, self.graph.convolve(gate, *layer, 1, 0))
            y = self.graph.add("Mul", y, gate)
        return self.graph.add("Add", x, y) if stride == 1 else y


def convert(checkpoint: bytes) -> bytes:
    net = _Builder(read_checkpoint(checkpoint))
    x = net.unit(net.unit(INPUT, "conv1", stride=2), "conv2_dw")
    for halving, stage, blocks in _STAGES:
        x = net.bottleneck(x, halving, stride=2)
        for block in range(blocks):
            x = net.bottleneck(x, f"{stage}.model.{block}", stride=1)
    x = net.graph.add("Flatten", net.unit(net.unit(x, "conv_6_sep"), "conv_6_dw"))
    x = net.graph.add("Gemm", x, *net.folded("linear", "bn"), transB=1)
    x = net.graph.add("MatMul", x, net.weights["prob.weight"].T)
    return net.graph.serialise([None, 3, 80, 80], x, [None, 3])
