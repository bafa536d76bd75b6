"""The rewriter's encoder as an ONNX graph that can carry on from tokens that it has read already."""

import numpy as np
from onnx import TensorProto, helper

from aegis_detector.model.checkpoint import SCALE_SUFFIX
from aegis_detector.model.onnx_graph import FUSED, GraphBuilder, Weights
from aegis_detector.rewriter.checkpoint import RewriterCheckpoint

_BLOCK = 128


class _RowwiseBuilder(GraphBuilder):
    """Quantises activations in short blocks. XLM-R has a few huge ones, which would leave no steps for the rest."""

    def linear(self, inputs: str, *names: str) -> str:
        weight, scale, bias = self.side_by_side(names, "weight", "weight" + SCALE_SUFFIX, "bias")
        outputs, width = weight.shape
        block = int(np.gcd(width, _BLOCK))
        unsigned = (weight.view(np.uint8) ^ 0x80).reshape(outputs, -1, block)
        constants = map(self.constant, (unsigned, np.repeat(scale, width // block)))
        shape = {"K": width, "N": outputs, "block_size": block}
        product = self.node("MatMulNBits", inputs, *constants, domain=FUSED, bits=8, accuracy_level=4, **shape)
        return self.node("Add", product, self.constant(bias))


def memory_names(checkpoint: RewriterCheckpoint, tense: str) -> list[str]:
    """Of each layer's keys and values, `past` or `present`."""
    return [f"{tense}.{index}.{part}" for index in range(checkpoint.config.encoder.num_hidden_layers) for part in "kv"]


def rewriter_graph(checkpoint: RewriterCheckpoint) -> tuple[bytes, Weights]:
    """Outputs each new token's `logits`, its `guess` at the piece that it stands for, and the memory."""
    shape = checkpoint.config.encoder
    builder = _RowwiseBuilder(checkpoint.tensors, shape)
    past, present = memory_names(checkpoint, "past"), memory_names(checkpoint, "present")
    states = builder.embeddings("words", "positions")
    for index in range(shape.num_hidden_layers):
        if index == checkpoint.config.role_layer:
            states = builder.node("Add", states, builder.node("Gather", builder.stored("roles.weight"), "roles"))
        own = slice(2 * index, 2 * index + 2)
        states = builder.layer(states, index, ("", "", "attention_bias", *past[own]), present[own])
    head = builder.node("MatMul", states, builder.constant(checkpoint.tensors["token_head.weight"].T))
    outputs = {
        "logits": builder.node("Add", head, builder.stored("token_head.bias")),
        "guess": builder.norm(builder.node("Gelu", builder.linear(states, "guess.0"), domain=FUSED), "guess.2"),
    }
    heads = shape.num_attention_heads
    inputs = [
        helper.make_tensor_value_info("roles", TensorProto.INT64, [1, "tokens"]),
        helper.make_tensor_value_info("attention_bias", TensorProto.FLOAT, [1, 1, "tokens", "all"]),
        *(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, heads, "past", shape.hidden_size // heads])
            for name in past
        ),
    ]
    return builder.graph([*builder.text(), *inputs], outputs | {name: name for name in present})
