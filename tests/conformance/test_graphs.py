"""Graphs in tables and from the fuzzer, and the parts of `verify` that need no Paddle."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from oarlock_conformance.adapters.paddle.public import BUILDERS
from oarlock_conformance.cases.case import GRAPH
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.cases.tables import built_in_cases, load_cases
from oarlock_conformance.faults.graphs import generated_case
from oarlock_conformance.faults.shrink import OutOfTimeError, shrink
from oarlock_conformance.files import UsageError
from oarlock_conformance.fuzz.graphs import random_graph
from oarlock_conformance.fuzz.save import save
from oarlock_conformance.models.parameters import read_parameters, write_parameters
from oarlock_conformance.verify.closeness import errors_in
from oarlock_conformance.worker.wire import decode

ROW = """
format = 1
op = "concat"
[[case]]
name = "mine"
why = "Mine."
args.x = { dtype = "int64", data = [1, 2, 3] }
nodes = [
    { out = "a", op = "slice", x = "x", axes = [0], starts = [1], ends = [3] },
    { out = "b", op = "concat", xs = ["a", "x"] },
]
result = "reference"
"""


def test_a_graph_gets_the_references_result(write):
    (case,) = load_cases([write("t.toml", ROW)])
    (result,) = decode(case.expect["paddle-3.3"].outcomes[0].result)
    assert result.tolist() == [2, 3, 1, 2, 3]
    part = Graph.of(case).part([1], "paddle-3.3")
    assert ({k: x.tolist() for k, x in part.feed.items()}, part.outputs) == (
        {"a": [2, 3], "x": [1, 2, 3]},
        ["b"],
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["a", "x"]', '["a", "y"]', "'y' is neither in `args` nor"),
        ('out = "b"', 'out = "a"', "two tensors are named a"),
        ('out = "b"', 'out = "b; import os"', "cannot name a tensor"),
        ('out = "b"', 'out = ["b", "c"]', "gives 1 tensors, and `out` names 2"),
        ('out = "b", ', "", "node 2: it needs `op`, and `out`"),
        ('op = "slice"', 'op = "slise"', "there is no operator 'slise'"),
        ("starts =", "start =", "missing a required argument: 'starts'"),
        ("axes = [0]", "axes = [5]", "the reference refuses this graph"),
        ('["a", "x"]', '[{ dtype = "int64", data = [1] }]', "Tensors go in `args`"),
        (
            'result = "reference"',
            'error = "concat.same_rank"',
            'a graph has `result = "reference"`',
        ),
        ('result = "', 'outputs = ["a"]\nresult = "', "nothing reads b"),
        ('result = "', 'outputs = ["x"]\nresult = "', "`outputs` has 'x'"),
        ('result = "', 'forms = ["onnx"]\nresult = "', "`forms` has 'onnx'"),
    ],
)
def test_a_faulty_graph_is_refused_with_its_cause(old, new, words, write):
    with pytest.raises(UsageError, match=words):
        load_cases([write("t.toml", ROW.replace(old, new))])


def test_a_backend_that_takes_no_models_is_not_judged_on_graphs(oarlock, write):
    run = oarlock("check", "numpy", "--cases", write("t.toml", ROW))
    assert (run.status, run.verdicts) == (2, {"mine": "unsupported"})
    assert "of-halves-swapped" not in oarlock("check", "numpy", "--op", "concat").verdicts
    assert "takes no models" in oarlock("fuzz", "numpy", "--graphs").err


def test_the_tables_have_the_commonest_pairs_of_real_models():
    pairs = set()
    for graph in (Graph.of(case) for case in built_in_cases(graphs=True) if case.call == GRAPH):
        makers = {name: node.op for node in graph.nodes for name in node.out}
        pairs |= {f"{makers.get(name)} {node.op}" for node in graph.nodes for name in node.inputs}
    common = "reshape transpose,slice stack,transpose reshape,shape slice"
    common += ",stack reshape,set_value set_value,transpose slice"
    assert set(common.split(",")) <= pairs


def test_generated_graphs_are_valid_have_every_operator_and_survive_saving(tmp_path):
    graphs = [
        random_graph(Random(seed), [*BUILDERS], "paddle-3.3", lambda *_: False)
        for seed in range(150)
    ]
    assert Counter(node.op for graph in graphs for node in graph.nodes).keys() == BUILDERS.keys()
    assert {len(graph.nodes) for graph in graphs} == set(range(2, 9))
    cases = [generated_case(graph, "json") for graph in graphs[:40]]
    save(cases, tmp_path / "saved.toml")
    loaded = load_cases([tmp_path / "saved.toml"])
    assert [(c.id, c.expect, c.forms) for c in loaded] == [(c.id, c.expect, c.forms) for c in cases]


@pytest.mark.parametrize("needed", [{0}, {199}, {70, 71, 72}, {3, 150}, {10, 11, 90, 180}])
def test_shrinking_finds_just_the_members_that_are_needed(needed):
    trials = []
    shrunk = shrink(range(200), lambda some: trials.append(some) or needed <= set(some))
    assert shrunk == (sorted(needed), True)
    assert len(trials) < 25 * len(needed)


def test_shrinking_that_runs_out_of_time_keeps_its_best():
    def shows(some):
        if len(some) < 60:
            raise OutOfTimeError
        return 5 in some

    assert shrink(range(200), shows) == ([*range(100)], False)


def test_errors_are_measured_against_the_outputs_scale():
    def worst(expected, actual):
        return errors_in(np.float32(expected), np.float32(actual)).max()

    assert worst([1e-9, 2e-9], [1e-9, 3e-9]) > 0.1  # however small the output
    assert worst([1e6, 0], [1e6, 0.1]) < 1e-6  # a sum that cancels
    assert worst([-1e9, -1e9, 0.5], [-1e9, -1e9, 0.6]) > 0.01  # a mask hides nothing
    assert worst([np.nan, np.inf, -0.0], [np.nan, np.inf, 0.0]) == 0
    assert [worst([1, 2], [1, odd]) for odd in (np.nan, np.inf)] == [np.inf, np.inf]
    assert errors_in(np.int64([2**53]), np.int64([2**53 + 1])) > 1


def test_parameters_come_back_as_they_were_written(tmp_path):
    tensors = {"b": np.ones((300, 2), np.float16), "a": np.array(7), "c": np.zeros((0, 4), bool)}
    write_parameters(tmp_path / "p", tensors)
    read = read_parameters(tmp_path / "p", [*tensors])
    for name, tensor in tensors.items():
        np.testing.assert_array_equal(read[name], tensor, strict=True)
