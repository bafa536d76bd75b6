"""Builds the encoder as an ONNX graph of ONNX Runtime's fused operators, straight from the int8 weights."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper

from aegis_detector.model.checkpoint import SCALE_SUFFIX, Checkpoint, dequantised
from aegis_detector.model.config import EncoderShape

FUSED = "com.microsoft"

Weights = dict[str, NDArray[Any]]


class GraphBuilder:
    """Its methods take and return the names of values."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]], shape: EncoderShape) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: Weights = {}
        self._tensors = tensors
        self._shape = shape

    def embeddings(self, words: str, positions: str) -> str:
        places = dequantised(self._tensors, "encoder.embeddings.position_embeddings.weight")
        segment = dequantised(self._tensors, "encoder.embeddings.token_type_embeddings.weight")[0]
        placed = self.node("Gather", self.constant(places[self._shape.first_position :] + segment), positions)
        return self.norm(self.node("Add", words, placed), "encoder.embeddings.LayerNorm")

    def layer(self, states: str, index: int, more_inputs: Sequence[str] = (), more_outputs: Sequence[str] = ()) -> str:
        """The further inputs and outputs are the attention operator's."""
        prefix = f"encoder.encoder.layer.{index}"
        projected = self.linear(states, *(f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")))
        parts = [f"{projected}.{part}" for part in "qkv"]
        self._nodes.append(helper.make_node("Split", [projected], parts, axis=2, num_outputs=3))
        heads = self._shape.widths[index].heads
        context = self.node("MultiHeadAttention", *parts, *more_inputs, domain=FUSED, num_heads=heads)
        self._nodes[-1].output.extend(more_outputs)
        attended = self.linear(context, f"{prefix}.attention.output.dense")
        states = self.norm(self.node("Add", attended, states), f"{prefix}.attention.output.LayerNorm")
        inner = self.node("Gelu", self.linear(states, f"{prefix}.intermediate.dense"), domain=FUSED)
        total = self.node("Add", self.linear(inner, f"{prefix}.output.dense"), states)
        return self.norm(total, f"{prefix}.output.LayerNorm")

    def linear(self, inputs: str, *names: str) -> str:
        """One product for all the named layers, with their outputs side by side."""
        weight, scale, bias = self.side_by_side(names, "weight", "weight" + SCALE_SUFFIX, "bias")
        zero_points = np.zeros(len(scale), np.int8)
        constants = map(self.constant, (weight.T, scale, zero_points, bias))
        return self.node("DynamicQuantizeMatMul", inputs, *constants, domain=FUSED)

    def side_by_side(self, names: Sequence[str], *parts: str) -> list[NDArray[Any]]:
        return [np.concatenate([self._tensors[f"{name}.{part}"] for name in names]) for part in parts]

    def norm(self, inputs: str, name: str) -> str:
        weight, bias = self.stored(f"{name}.weight"), self.stored(f"{name}.bias")
        return self.node("LayerNormalization", inputs, weight, bias, epsilon=self._shape.layer_norm_eps)

    def stored(self, name: str) -> str:
        return self.constant(self._tensors[name])

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = np.ascontiguousarray(value)
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def vectors(self, name: str) -> ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", self._shape.hidden_size])

    def text(self) -> list[ValueInfoProto]:
        """The `words`' vectors and their `positions`."""
        return [self.vectors("words"), helper.make_tensor_value_info("positions", TensorProto.INT64, [1, "tokens"])]

    def graph(self, inputs: Sequence[ValueInfoProto], outputs: Mapping[str, str]) -> tuple[bytes, Weights]:
        return _serialised(self._graph(inputs, outputs), self._constants)

    def graph_for_each(self, inputs: Sequence[ValueInfoProto], output: str) -> tuple[bytes, Weights]:
        """It takes a list for each input, as `all NAME`, and runs on their items one after another."""
        body = self._graph(inputs, {"states": output})
        lists = [
            helper.make_value_info(f"all {each.name}", helper.make_sequence_type_proto(each.type)) for each in inputs
        ]
        each = helper.make_node("SequenceMap", [each.name for each in lists], ["all states"], body=body)
        results = helper.make_tensor_sequence_value_info("all states", TensorProto.FLOAT, None)
        return _serialised(helper.make_graph([each], "each window", lists, [results]), self._constants)

    def _graph(self, inputs: Sequence[ValueInfoProto], outputs: Mapping[str, str]) -> GraphProto:
        named = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items() if name != value]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        return helper.make_graph(self._nodes + named, "encoder", inputs, results)


def lower_graph(checkpoint: Checkpoint) -> tuple[bytes, Weights]:
    """From each window's words to its middle states, which are the critic's."""
    builder = GraphBuilder(checkpoint.tensors, checkpoint.config.encoder)
    layers = range(checkpoint.config.critic_layer)
    return builder.graph_for_each(
        builder.text(), reduce(builder.layer, layers, builder.embeddings("words", "positions"))
    )


def upper_graph(checkpoint: Checkpoint) -> tuple[bytes, Weights]:
    """From each window's middle states to its last."""
    builder = GraphBuilder(checkpoint.tensors, checkpoint.config.encoder)
    layers = range(checkpoint.config.critic_layer, checkpoint.config.encoder.num_hidden_layers)
    return builder.graph_for_each([builder.vectors("middle")], reduce(builder.layer, layers, "middle"))


def largest_product_graph(inputs: int = 64, outputs: int = 1) -> tuple[bytes, Weights]:
    """Multiplies input `ones`, of shape (rows, inputs), by the largest int8 weights. Each answer should be `inputs`."""
    constants: Weights = {
        "weight": np.full((inputs, outputs), 127, np.int8),
        "scale": np.array([1 / 127], np.float32),
    }
    graph = helper.make_graph(
        [helper.make_node("DynamicQuantizeMatMul", ["ones", *constants], ["product"], domain=FUSED)],
        "largest product",
        [helper.make_tensor_value_info("ones", TensorProto.FLOAT, ["rows", inputs])],
        [helper.make_tensor_value_info("product", TensorProto.FLOAT, None)],
    )
    return _serialised(graph, constants)


def _serialised(graph: GraphProto, weights: Weights) -> tuple[bytes, Weights]:
    """The weights stay outside the graph. Inside, they would be in memory five times over while it loads."""
    for name, value in weights.items():
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = graph.initializer.add(name=name, data_type=kind, dims=value.shape, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value=name)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()), weights
