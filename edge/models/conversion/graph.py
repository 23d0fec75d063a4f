"""Writes an ONNX graph, an operation at a time."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from edge.arrays import Array

INPUT = "input"


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operation: str, *inputs: str | Array, **attributes: Any) -> str:
        """Gives the name of the result. An input is such a name, or an array to keep."""
        names = [each if isinstance(each, str) else self._keep(each) for each in inputs]
        result = f"{operation}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def convolve(
        self, x: str, filters: Array, bias: Array, stride: int, pad: int, groups: int = 1
    ) -> str:
        return self.add(
            "Conv", x, filters, bias, strides=[stride] * 2, pads=[pad] * 4, group=groups
        )

    def serialise(
        self, shape: list[int | None], output: str, output_shape: list[int | None]
    ) -> bytes:
        first = helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, shape)
        last = helper.make_tensor_value_info(output, TensorProto.FLOAT, output_shape)
        graph = helper.make_graph(self._nodes, "network", [first], [last], self._constants)
        # The onnx package's own versions are newer than onnxruntime accepts.
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        return model.SerializeToString()

    def _keep(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
