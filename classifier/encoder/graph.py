"""A BERT model's weights as an ONNX graph, from one text's tokens to the mean of their vectors.

Weights are rounded to bytes, which makes the graph a quarter of the size and several times as fast. It takes one text
at a time, so nothing is padded and no text's vector depends on another's.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Callable[[str], NDArray[np.float32]]  # by the name that BertModel gives them

_OPSET, _IR_VERSION = 20, 9
# Processors without VNNI add two products in 16 bits, which weights of a full byte would overflow.
_LARGEST_WEIGHT, _LARGEST_IN_TABLE = 63, 127


def bert_graph(config: Mapping[str, Any], weights: Weights) -> onnx.ModelProto:
    graph = _Graph(config, weights)
    states = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{number}")
    mean = graph.add("ReduceMean", states, np.array([0]), keepdims=0)
    tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length"])
    vector = helper.make_tensor_value_info(mean, TensorProto.FLOAT, [config["hidden_size"]])
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [tokens], [vector], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )


class _Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        self._config, self._weights = config, weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [result := f"node{len(self.nodes)}"], **attributes))
        return result

    def embeddings(self) -> str:
        table, scales = _rounded(self._weights("embeddings.word_embeddings.weight"), _LARGEST_IN_TABLE)
        words = self.add("Cast", self.add("Gather", table, "tokens"), to=TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", scales[:, None], "tokens"))
        first_segment = self._weights("embeddings.token_type_embeddings.weight")[0]
        places = self._weights("embeddings.position_embeddings.weight") + first_segment
        used = self.add("Slice", places, np.array([0]), self.add("Shape", "tokens"))
        return self._normalised(words, used, "embeddings")

    def layer(self, states: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        width = self._config["hidden_size"] // heads

        def by_head(part: str, order: list[int]) -> str:
            projected = self._dense(states, f"{name}.attention.self.{part}")
            return self.add("Transpose", self.add("Reshape", projected, np.array([-1, heads, width])), perm=order)

        likeness = self.add("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        attention = self.add("Softmax", self.add("Mul", likeness, np.array(width**-0.5, np.float32)))
        mixed = self.add("Transpose", self.add("MatMul", attention, by_head("value", [1, 0, 2])), perm=[1, 0, 2])
        mixed = self._dense(self.add("Reshape", mixed, np.array([-1, heads * width])), f"{name}.attention.output.dense")
        states = self._normalised(mixed, states, f"{name}.attention.output")
        inner = self.add("Gelu", self._dense(states, f"{name}.intermediate.dense"))
        return self._normalised(self._dense(inner, f"{name}.output.dense"), states, f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        table, scales = _rounded(self._weights(f"{name}.weight"), _LARGEST_WEIGHT)
        rounded, scale, zero = (f"node{len(self.nodes)}.{part}" for part in ("rounded", "scale", "zero"))
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [states], [rounded, scale, zero]))
        product = self.add("MatMulInteger", rounded, table.T, zero, np.zeros(len(scales), np.int8))
        product = self.add("Mul", self.add("Cast", product, to=TensorProto.FLOAT), self.add("Mul", scale, scales))
        return self.add("Add", product, self._weights(f"{name}.bias"))

    def _normalised(self, one: str, other: str, name: str) -> str:
        scale, shift = (self._weights(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = float(self._config["layer_norm_eps"])
        return self.add("LayerNormalization", self.add("Add", one, other), scale, shift, epsilon=epsilon)

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, name := f"constant{len(self.constants)}"))
        return name


def _rounded(table: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `largest`, and for each row the scale that turns them back."""
    scales = np.maximum(np.maximum(table.max(axis=1), -table.min(axis=1)), np.float32(1e-9)) / largest
    scaled = table / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales
