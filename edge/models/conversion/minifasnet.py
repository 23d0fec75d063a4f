"""Minivision's MiniFASNet, with or without squeeze-and-excitation."""

import numpy as np

from edge.arrays import Array
from edge.models.conversion.checkpoint import read_checkpoint
from edge.models.conversion.graph import INPUT, Graph

_STAGES = ("conv_23", "conv_3", 4), ("conv_34", "conv_4", 6), ("conv_45", "conv_5", 2)


def _widened(weights: Array, *axes: int) -> Array:
    """Adds idle channels up to a multiple of 4, without which onnxruntime takes a slow path."""
    lacking = [(0, -length % 4 * (axis in axes)) for axis, length in enumerate(weights.shape)]
    return np.pad(weights, lacking)


class _Builder:
    def __init__(self, weights: dict[str, Array]) -> None:
        self.graph, self.weights = Graph(), weights

    def folded(self, layer: str, norm: str) -> tuple[Array, Array]:
        """Gives a layer's weights and bias, with its batch norm folded in."""
        gain, shift, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + np.float32(1e-5))
        return (self.weights[f"{layer}.weight"].T * scale).T, shift - mean * scale

    def unit(self, x: str, name: str, stride: int = 1) -> str:
        filters, bias = self.folded(f"{name}.conv", f"{name}.bn")
        depthwise, slopes = name.endswith("_dw"), self.weights.get(f"{name}.prelu.weight")
        if slopes is not None:
            filters, bias = (filters.T * (1 - slopes)).T, bias * (1 - slopes)
        filters = _widened(filters, 0 if depthwise or x == INPUT else 1, 0)
        groups, pad = len(filters) if depthwise else 1, int(filters.shape[-1] == 3)
        x = self.graph.convolve(x, filters, _widened(bias, 0), stride, pad, groups)
        return x if slopes is None else self.leak(x, _widened(slopes / (1 - slopes), 0))

    def leak(self, x: str, shares: Array) -> str:
        """Computes relu(x) + shares x, which is PReLU once x has been scaled by 1 - slope.

        onnxruntime's own PRelu goes a number at a time, and takes twice as long as all the
        convolutions. A batch norm is the scaling that it runs in the convolutions' layout.
        """
        zeros, ones = np.zeros_like(shares), np.ones_like(shares)
        scaled = self.graph.add("BatchNormalization", x, shares, zeros, zeros, ones, epsilon=0.0)
        return self.graph.add("Add", scaled, self.graph.add("Relu", x))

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
