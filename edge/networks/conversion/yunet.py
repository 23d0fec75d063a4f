"""YuNet, freed from its fixed input size, with its twelve outputs joined in one."""

import onnx
from onnx import helper

_PARTS, _STRIDES = ["cls", "obj", "bbox", "kps"], [8, 16, 32]


def convert(data: bytes) -> bytes:
    model = onnx.load_from_string(data)
    graph = model.graph
    height, width = graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    for part in _PARTS:
        levels = [f"{part}_{stride}" for stride in _STRIDES]
        graph.node.append(helper.make_node("Concat", levels, [part], axis=1))
    graph.node.append(helper.make_node("Concat", _PARTS, ["output"], axis=2))
    del graph.value_info[:], graph.output[:]
    graph.output.append(
        helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, [1, None, 16])
    )
    return model.SerializeToString()
