"""Small edits to an ONNX model.

The `onnx` package takes most of a second to import. Protocol buffers keep the fields that a schema doesn't
name, so the few fields below are all that we need of its schema.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory

from metaal.arrays import Array

Field = descriptor_pb2.FieldDescriptorProto
SCHEMA = {
    "Model": [("graph", 7, "Graph")],
    "Graph": [("nodes", 1, "Node"), ("inputs", 11, "Value"), ("outputs", 12, "Value")],
    "Node": [("inputs", 1, "string"), ("outputs", 2, "string"), ("operator", 4, "string")],
    "Value": [("name", 1, "string"), ("type", 2, "Type")],
    "Type": [("tensor", 1, "Tensor")],
    "Tensor": [("element", 1, "int32")],
}
"""Each field's name, its number in onnx.proto, and its type. A field with a plural name is a list."""
FLOAT, UINT8 = 1, 2


class OnnxModel:
    def __init__(self, serialized: bytes) -> None:
        self._message = _model_class().FromString(serialized)

    def serialized(self) -> bytes:
        return self._message.SerializeToString()

    def add_output(self, name: str) -> None:
        self._message.graph.outputs.add(name=name)

    def quantize_statically(self, ranges: Sequence[tuple[float, float]]) -> dict[str, Array]:
        """Give each dynamic quantization a fixed range, in place of that of all the values in a run.

        Returns the scales and zero points, which the model now takes as inputs. As constants, onnxruntime
        would fold them away, and no longer fuse the steps of a matrix product.
        """
        graph, constants = self._message.graph, {}
        nodes = [node for node in graph.nodes if node.operator == "DynamicQuantizeLinear"]
        for node, (low, high) in zip(nodes, ranges, strict=True):
            _, scale, zero_point = node.outputs
            node.operator = "QuantizeLinear"
            node.inputs.extend([scale, zero_point])
            del node.outputs[1:]
            graph.inputs.add(name=scale).type.tensor.element = FLOAT
            graph.inputs.add(name=zero_point).type.tensor.element = UINT8
            step = (high - low) / 255
            constants[scale] = np.array(step, np.float32)
            constants[zero_point] = np.array(round(-low / step), np.uint8)
        return constants


def _model_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="onnx.proto", package="onnx")
    for message_name, fields in SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for name, number, type_name in fields:
            label = Field.LABEL_REPEATED if name.endswith("s") else Field.LABEL_OPTIONAL
            field = message.field.add(name=name, number=number, label=label)
            if type_name in SCHEMA:
                field.type, field.type_name = Field.TYPE_MESSAGE, type_name
            else:
                field.type = Field.Type.Value(f"TYPE_{type_name.upper()}")
    return message_factory.GetMessages([file])["onnx.Model"]
