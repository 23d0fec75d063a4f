"""YuNet, freed from its fixed input size, with the four heads of each level joined in one."""

from copy import deepcopy
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

_PARTS, _STRIDES = ["cls", "obj", "bbox", "kps"], [8, 16, 32]
_NUMBERS, _SCORES = 16, 2  # of each cell


def convert(data: bytes) -> bytes:
    model = onnx.load_from_string(data)
    graph = model.graph
    makers = {node.output[0]: deepcopy(node) for node in graph.node}
    arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    arrays["rows"] = np.array([1, _NUMBERS, -1], np.int64)

    def convolution_behind(name: str) -> NodeProto:
        while makers[name].op_type != "Conv":
            name = makers[name].input[0]
        return makers[name]

    def add(operation: str, inputs: list[str], result: str, **attributes: Any) -> str:
        graph.node.append(helper.make_node(operation, inputs, [result], **attributes))
        return result

    def join(layers: list[NodeProto], x: str, result: str, **attributes: Any) -> str:
        names = [f"{result}_filters", f"{result}_bias"]
        for place, name in enumerate(names, 1):
            arrays[name] = np.concatenate([arrays[layer.input[place]] for layer in layers])
        return add("Conv", [x, *names], result, **attributes)

    first_head = list(graph.node).index(makers[convolution_behind("cls_8").input[0]])
    del graph.node[first_head:]
    levels = []
    for stride in _STRIDES:
        depthwise = [convolution_behind(f"{part}_{stride}") for part in _PARTS]
        pointwise = [makers[layer.input[0]] for layer in depthwise]
        x = join(pointwise, pointwise[0].input[0], f"mixed_{stride}")
        x = join(depthwise, x, f"heads_{stride}", group=_NUMBERS, pads=[1] * 4)
        levels.append(add("Reshape", [x, "rows"], f"cells_{stride}"))
    cells = add("Transpose", [add("Concat", levels, "cells", axis=2)], "table", perm=[0, 2, 1])
    sizes = [_SCORES, _NUMBERS - _SCORES]
    graph.node.append(helper.make_node("Split", [cells], ["logits", "shapes"], axis=2, split=sizes))
    add("Concat", [add("Sigmoid", ["logits"], "scores"), "shapes"], "output", axis=2)

    used = {name for node in graph.node for name in node.input}
    del graph.initializer[:], graph.value_info[:], graph.output[:]
    graph.initializer.extend(numpy_helper.from_array(a, n) for n, a in arrays.items() if n in used)
    height, width = graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    graph.output.append(
        helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, [1, None, _NUMBERS])
    )
    return model.SerializeToString()
