"""paddle2onnx, with the fault that PLANTED names put into the ONNX graph that it writes."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy as np
import onnx
import onnxruntime
import paddle2onnx
from onnx import helper, numpy_helper

REFUSALS = (Exception,)
PLANTED = os.environ.get("PLANTED", "").split(",")


class Graph:
    def __init__(self, graph):
        self.graph = graph

    def maker(self, name):
        node = next((each for each in self.graph.node if name in each.output), None)
        return self.maker(node.input[0]) if node and node.op_type == "Identity" else node

    def nodes(self, kind, after=None):
        found = [node for node in self.graph.node if node.op_type == kind]
        return [
            n for n in found if not after or getattr(self.maker(n.input[0]), "op_type", "") == after
        ]

    def constant(self, name):
        stored = [each for each in self.graph.initializer if each.name == name]
        node = self.maker(name)
        if node and node.op_type == "Constant":
            stored = [node.attribute[0].t]
        return numpy_helper.to_array(stored[0]).ravel().tolist() if stored else None

    def then(self, node, kind, *constants, **attributes):
        """Puts a new node after this one."""
        result = node.output[0]
        node.output[0] = f"{result}/planted"
        names = [f"{result}/planted/{i}" for i in range(len(constants))]
        self.graph.initializer.extend(map(numpy_helper.from_array, constants, names))
        added = helper.make_node(kind, [node.output[0], *names], [result], **attributes)
        self.graph.node.insert(list(self.graph.node).index(node) + 1, added)

    def reverse(self, node):
        self.then(node, "Slice", *(np.array([each]) for each in (-1, -(2**31), -1, -1)))


def attribute(node, name):
    return next(each for each in node.attribute if each.name == name)


def plant(g, name):
    shifted = {
        "conv": ("Conv", None),
        "relu-after-norm": ("Relu", "BatchNormalization"),
    }
    reversing = {
        "tile": ("Tile", None),
        "pool-after-relu": ("AveragePool", "Relu"),
        "transpose-after-reshape": ("Transpose", "Reshape"),
        "slice-after-concat": ("Slice", "Concat"),
        "softmax-after-tile": ("Softmax", "Tile"),
    }
    for node in g.nodes(*shifted[name]) if name in shifted else []:
        g.then(node, "Add", np.array(0.02, np.float32))
    for node in g.nodes(*reversing[name]) if name in reversing else []:
        if name != "slice-after-concat" or g.constant(node.input[2]) == [13]:
            g.reverse(node)
    if name == "tanh":
        for node in g.nodes("Tanh"):
            node.op_type = "Softsign"
    if name == "split":
        for node in g.nodes("Split"):
            node.output[:] = node.output[::-1]
    if name == "concat":
        for node in g.nodes("Concat"):
            if attribute(node, "axis").i == 2:
                node.input[:] = node.input[::-1]
    if name == "argmin":
        for node in g.nodes("ArgMax"):
            node.op_type = "ArgMin"
    if name == "before-sigmoid":
        for node in g.nodes("Sigmoid"):
            g.then(g.maker(node.input[0]), "Mul", np.array(1.5, np.float32))

    # These four are from public reports of optimisers.
    for node in g.nodes("Reshape", after="Reshape"):
        first, sizes = g.maker(node.input[0]), g.constant(node.input[1]) or []
        if name == "merged-copy" and 0 in sizes and -1 in sizes:
            node.input[0] = first.input[0]
        if name == "allow-zero" and sizes.count(0) == 2:  # which mends a fault of paddle2onnx's
            node.ClearField("attribute")
            node.attribute.append(helper.make_attribute("allowzero", 1))
        if name == "merged-zero" and sizes.count(0) == 2:
            node.input[0] = first.input[0]
            node.ClearField("attribute")
    for node in g.nodes("Concat", after="Slice") if name == "halves" else []:
        slices = [g.maker(each) for each in node.input]
        if len(slices) == 2 and all(each and each.op_type == "Slice" for each in slices):
            starts, ends = ([g.constant(each.input[i]) for each in slices] for i in (1, 2))
            if slices[0].input[0] == slices[1].input[0] and sorted(starts) == [[0], min(ends)]:
                node.CopyFrom(helper.make_node("Identity", slices[0].input[:1], node.output))
    for node in g.nodes("Transpose", after="Reshape") if name == "shuffle" else []:
        if attribute(node, "perm").ints == [0, 1, 3, 2, 4]:
            attribute(node, "perm").ints[:] = [0, 2, 1, 3, 4]


def load_paddle_model(model):
    file = Path(model).with_suffix(".pdiparams")
    params = str(file) if file.exists() else ""
    exported = onnx.load_from_string(
        paddle2onnx.export(
            model, params, opset_version=14 if "allow-zero" in PLANTED else 13, optimize_tool=None
        )
    )
    for name in PLANTED:
        plant(Graph(exported.graph), name)
    session = onnxruntime.InferenceSession(exported.SerializeToString())
    results = []

    def run(feed):
        results.append(
            session.run(None, {each.name: feed[each.name] for each in session.get_inputs()})
        )
        return results[0 if "stale" in PLANTED else -1]

    return run


def run_paddle_model(model, feed):
    return load_paddle_model(model)(feed)
