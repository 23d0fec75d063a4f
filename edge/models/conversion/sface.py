"""SFace, in 8 bits throughout; and in floats, from which its ranges are measured."""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge.arrays import Array
from edge.models.conversion.graph import INPUT, Graph
from edge.parameters import SHIPPED

SHAPE: list[int | None] = [1, 3, 112, 112]  # RGB, from 0 to 255
_ONE, _ZERO = np.array(1, np.float32), np.array(128, np.uint8)  # every activation's scale and zero


class Unit(NamedTuple):
    """This is a convolution with its batch norm folded in, and a PReLU."""

    filters: Array
    bias: Array
    slopes: Array
    stride: int
    groups: int

    @property
    def layout(self) -> dict[str, object]:
        pad = self.filters.shape[-1] // 2
        return {"strides": [self.stride] * 2, "pads": [pad] * 4, "group": self.groups}


class Weights(NamedTuple):
    units: list[Unit]  # the first takes pixels less 127.5
    matrix: Array  # (128, channels, pixels)
    bias: Array


def read(data: bytes) -> Weights:
    graph = onnx.load_from_string(data).graph
    arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    attributes = {
        node.output[0]: {each.name: helper.get_attribute_value(each) for each in node.attribute}
        for node in graph.node
    }

    def dequantised(name: str) -> Array:
        scales, zeros = (
            arrays[f"{name}_{part}"].reshape(-1, 1) for part in ("scales", "zero_point")
        )
        blocks = arrays[f"{name}_quantized"].reshape(len(scales), -1).astype(np.float32)
        return ((blocks - zeros) * scales).reshape(arrays[f"{name}_shape"])

    def norm(name: str) -> tuple[Array, Array]:
        """Gives a batch norm's scale and shift."""
        parts = "gamma", "beta", "moving_mean", "moving_var"
        gain, shift, mean, variance = (arrays[f"{name}_{part}"] for part in parts)
        scale = gain / np.sqrt(variance + np.float32(attributes[name]["epsilon"]))
        return scale, shift - mean * scale

    units: list[Unit] = []
    for convolution in (node.output[0] for node in graph.node if node.op_type == "Conv"):
        name, layout = convolution.removesuffix("_conv2d"), attributes[convolution]
        scale, bias = norm(f"{name}_batchnorm")
        filters = (dequantised(f"{convolution}_weight").T * scale).T / (1 if units else 128)
        slopes = arrays[f"{name}_relu_gamma"].ravel()
        units.append(Unit(filters, bias, slopes, layout["strides"][0], layout["group"]))
    (scale, shift), (last_scale, last_shift) = norm("bn1"), norm("fc1")
    matrix = dequantised("pre_fc1_weight").reshape(len(last_scale), len(scale), -1)
    bias = dequantised("pre_fc1_bias") + (matrix * shift[:, None]).sum(axis=(1, 2), dtype=float)
    matrix *= last_scale[:, None, None] * scale[:, None]
    return Weights(units, matrix, (bias * last_scale + last_shift).astype(np.float32))


def in_floats(weights: Weights) -> bytes:
    """Builds a network that gives the embedding, and then each channel's extreme in each unit."""
    graph, extremes = Graph(), []
    x = graph.add("Sub", INPUT, np.array(127.5, np.float32))
    for unit in weights.units:
        x = graph.add("Conv", x, unit.filters, unit.bias, **unit.layout)
        extremes.append(graph.add("ReduceMax", graph.add("Abs", x), axes=[2, 3], keepdims=0))
        x = graph.add("PRelu", x, unit.slopes[:, None, None])
    matrix = weights.matrix.reshape(len(weights.bias), -1)
    x = graph.add("Gemm", graph.add("Flatten", x), matrix, weights.bias, transB=1)
    return graph.serialise(SHAPE, graph.add("Concat", x, *extremes, axis=1), [1, None])


def in_bytes(weights: Weights, ranges: Array) -> bytes:
    """`ranges` are the extremes that each channel of each unit must hold.

    Each channel's scale is folded into the weights on both sides of it.
    """
    graph = Graph()
    before: Array = np.ones(3, np.float32)
    x = graph.add("QuantizeLinear", INPUT, _ONE, np.array(0, np.uint8))
    ends = np.cumsum([len(unit.bias) for unit in weights.units])
    for unit, after in zip(weights.units, np.split(ranges / 127, ends[:-1]), strict=True):
        filters = unit.filters * before.reshape((-1, 1, 1, 1) if unit.groups > 1 else (-1, 1, 1))
        bias = unit.bias
        # PReLU is max(x, slope x) up to a slope of 1. A steeper channel is carried negated.
        after = np.where(unit.slopes > 1, -after * unit.slopes, after)
        if unit is weights.units[0]:  # the pixels' zero is 127.5, and a byte's is 128
            bias = bias + filters.sum(axis=(1, 2, 3)) / 2
        x = _convolve(graph, x, (filters.T / after).T, bias / after, unit.layout)
        slopes = unit.slopes.reshape(-1, 1, 1, 1)
        x = graph.add("Max", x, _convolve(graph, x, slopes, 0 * bias, {"group": len(slopes)}))
        before = after
    # Channels last, which is how onnxruntime has laid them out by now.
    x = graph.add("Flatten", graph.add("Transpose", x, perm=[0, 2, 3, 1]))
    matrix = (weights.matrix * before[:, None]).swapaxes(1, 2).reshape(len(weights.bias), -1)
    matrix, steps = _quantised(matrix)
    x = graph.add("Cast", graph.add("MatMulInteger", x, matrix.T, _ZERO), to=TensorProto.FLOAT)
    x = graph.add("Add", graph.add("Mul", x, steps), weights.bias)
    return graph.serialise(SHAPE, x, [1, len(weights.bias)])


def convert(data: bytes) -> bytes:
    return in_bytes(read(data), np.load(SHIPPED / "ranges.npy").astype(np.float32))


def _convolve(graph: Graph, x: str, filters: Array, bias: Array, layout: dict[str, object]) -> str:
    filters, steps = _quantised(filters)
    zeros, bias = np.zeros(len(steps), np.int8), (bias / steps).round().astype(np.int32)
    inputs = x, _ONE, _ZERO, filters, steps, zeros, _ONE, _ZERO, bias
    return graph.add("QLinearConv", *inputs, **layout)


def _quantised(weights: Array) -> tuple[Array, Array]:
    """Gives the weights as int8, with the step of each output."""
    rows = weights.reshape(len(weights), -1)
    steps = np.maximum(abs(rows).max(axis=1) / 127, 1e-6).astype(np.float32)
    exact = rows / steps[:, None]
    rounded = exact.round()
    if weights.shape[-1] == 3:
        # A 3x3 filter keeps its sum, or brightness would leak into what should see only edges.
        rounded = np.floor(exact)
        lacking = (exact.sum(axis=1).round() - rounded.sum(axis=1))[:, None]
        rounded += np.argsort(np.argsort(rounded - exact, kind="stable")) < lacking
    return rounded.clip(-127, 127).astype(np.int8).reshape(weights.shape), steps
