"""The operators' records, and what follows from them: run_op and the profiles."""

import inspect
import itertools

import numpy as np
import pytest

import oarlock
import oarlock_reference
from oarlock import InvalidArgumentError, NotFoundError, OperatorError
from oarlock._core import graph
from oarlock._core.catalogue import OPERATORS
from oarlock._core.profiles import EVERY_PROFILE, ORIGINAL, PADDLE_2_6, PADDLE_3_3
from oarlock._core.records import Attribute, Input, Operator, Output, kernel
from oarlock_reference import catalogue

BUILTINS = "all", "any", "hash", "max", "min", "slice"  # which `import *` must not hide
FUNCTIONS = [(op, kernel(op.family, name)) for op in OPERATORS.values() for name in op.functions]
each_function = pytest.mark.parametrize(
    ("operator", "function"), FUNCTIONS, ids=[function.__name__ for _, function in FUNCTIONS]
)


def call_with_nonsense(function, profile):
    parameters = inspect.signature(function).parameters
    return function(**dict.fromkeys(parameters, object()) | {"profile": profile})


def test_each_operator_is_in_the_default_profile_and_has_a_type_of_its_own():
    for operator in OPERATORS.values():
        assert ORIGINAL in operator.profiles  # a call that names no profile takes this on trust
    types = [
        (graph_type, *(each.default for each in operator.attributes if each.form == "tells"))
        for operator in OPERATORS.values()
        for graph_type in (operator.graph_type, *operator.other_types)
    ]
    assert len(set(types)) == len(types)


@each_function
def test_a_function_is_exported_and_takes_what_its_record_feeds(operator, function):
    assert function.__name__ in [*oarlock.__all__, *BUILTINS]
    parameters = inspect.signature(function).parameters
    last = [*parameters.values()][-1]
    assert (last.name, last.kind, last.default) == ("profile", last.KEYWORD_ONLY, "original")
    fed = {slot.argument for slot in operator.inputs + operator.attributes}
    own = inspect.signature(kernel(operator.family, operator.node or operator.name)).parameters
    assert fed - {None} <= parameters.keys() | own.keys()


def parameters_of(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("operator", catalogue.OPERATORS.values(), ids=catalogue.OPERATORS)
def test_the_signatures_agree_with_the_reference(operator):
    for function in filter(None, [*operator.functions, operator.node]):
        assert parameters_of(kernel(operator.family, function.__name__)) == parameters_of(function)


def test_run_op_has_the_signature_of_the_reference():
    assert parameters_of(oarlock.run_op) == parameters_of(oarlock_reference.run_op)


def test_profiles_are_ordered_by_age():
    assert ORIGINAL < PADDLE_2_6 < PADDLE_3_3
    assert oarlock.PROFILES == oarlock_reference.PROFILES


@pytest.mark.parametrize("label", ["paddle-2", "", None, 0, ["original"], np.array(["original"])])
def test_an_unknown_profile_is_refused_before_anything_else(label):
    for function in [oarlock.run_op, *(function for _, function in FUNCTIONS)]:
        with pytest.raises(InvalidArgumentError, match=r"profile is .*call\.argument_form"):
            call_with_nonsense(function, label)
    with pytest.raises(ValueError, match=r"original, paddle-2\.6, paddle-3\.3"):
        oarlock.for_profile(label)


@each_function
@pytest.mark.parametrize("profile", EVERY_PROFILE, ids=oarlock.PROFILES)
def test_a_profile_has_the_operators_whose_records_name_it(operator, function, profile):
    has_it, backend = profile in operator.profiles, oarlock.for_profile(profile.label)
    assert hasattr(backend, function.__name__) == has_it
    assert hasattr(oarlock_reference.for_profile(profile.label), function.__name__) == has_it
    for call in (
        lambda: call_with_nonsense(function, profile.label),
        lambda: backend.run_op(operator.graph_type, None),
    ):
        with pytest.raises(OperatorError) as caught:
            call()
        unknown = (type(caught.value), caught.value.rule) == (NotFoundError, "call.known_type")
        assert unknown != has_it


def test_for_profile_holds_every_public_member():
    backend = oarlock.for_profile("paddle-2.6")
    assert vars(backend).keys() == {"PROFILE", *BUILTINS, *oarlock.__all__}
    assert (backend.PROFILE, backend.LoDTensor) == ("paddle-2.6", oarlock.LoDTensor)


def test_a_label_need_not_be_interned():
    with pytest.raises(InvalidArgumentError, match="rank_positive"):
        oarlock.expand_v2(7, [2], profile="ORIGINAL".lower())


@pytest.fixture
def declare(monkeypatch):
    def declare(function, **fields):
        monkeypatch.setitem(OPERATORS, "cut", Operator("cut", ("cut",), "cut2", **fields))
        monkeypatch.setattr(graph, "kernel", lambda *_: function)
        monkeypatch.setattr(graph, "_operators_by_type", graph._operators_by_type.__wrapped__)

    return declare


def test_a_graph_type_may_differ_from_the_name(declare):
    declare(lambda x, profile: (x, profile), inputs=(Input("X", "x"),), outputs=(Output("Out"),))
    assert oarlock.run_op("cut2", {"X": 1}, profile="paddle-2.6") == {"Out": (1, "paddle-2.6")}
    with pytest.raises(NotFoundError, match="known_type"):
        oarlock.run_op("cut", {"X": 1})


def test_several_outputs_with_a_list_and_an_unused_one(declare):
    outputs = Output("Out", "list"), Output("XShape", "unused"), Output("Length")
    declare(lambda profile: ([1, 2], 3), outputs=outputs)
    for named in (None, ["Length", "Out"], ["Out", "XShape", "Length"]):
        assert oarlock.run_op("cut2", {}, {}, named) == {"Out": [1, 2], "Length": 3}
    with pytest.raises(NotFoundError, match="output Length is missing"):
        oarlock.run_op("cut2", {}, {}, ["Out", "XShape"])


def test_one_output_beside_an_unused_one_is_no_tuple(declare):
    declare(lambda profile: [1, 2], outputs=(Output("Out", "list"), Output("XShape", "unused")))
    assert oarlock.run_op("cut2", {}) == {"Out": [1, 2]}


@pytest.mark.parametrize(("default", "fallback"), [(None, "its own"), ((), ())])
def test_a_tensor_wins_over_a_list_and_that_over_an_attribute(default, fallback, declare):
    declare(
        lambda profile, size="its own": size,
        inputs=(Input("One", "size", "integer", False), Input("Many", "size", "list", False)),
        attributes=(Attribute("size", "size", False, default),),
        outputs=(Output("Out"),),
    )
    for inputs, attrs, expected in [
        ({"Many": 2, "One": np.array([1])}, {"size": 3}, 1),
        ({"Many": 2, "One": []}, {"size": 3}, [2]),
        ({"Many": None}, {"size": 3}, 3),
        ({}, {}, fallback),
    ]:
        assert oarlock.run_op("cut2", inputs, attrs) == {"Out": expected}


ONE = np.ones((1, 1), "int64")
ODD_VALUES = [
    *(None, [], (), 0, 1, True, 1.0, 2**70, "0", b"0", object(), {}, range(1), [None], [[]], [()]),
    *([0], [1, 1], [[0], [0, 0]], (0,), [(0,)], [np.int64(0)], np.int8(0), np.float32(0)),
    *(np.array(0, object), np.array([1], object), [np.array([0], object)], np.array([0], ">i4")),
    *(np.array([True]), np.array([2**63], "uint64"), np.array([0], "m8[ns]"), np.zeros(0, int)),
    *(ONE, ONE[0], [ONE], [ONE, ONE], (ONE, ONE), [ONE, None], [[ONE]], (ONE, [[0, 1]])),
]


def outcome(module, *arguments):
    try:
        results = module.run_op(*arguments)
    except module.OperatorError as error:
        return error.category, error.rule
    # Of a LoDTensor only the data, since the reference gives its levels as lists.
    return repr({slot: v[0] if isinstance(v, tuple) else v for slot, v in results.items()})


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=OPERATORS)
def test_run_op_takes_odd_values_as_the_reference_does(operator):
    inputs = {slot.name: ONE for slot in operator.inputs if slot.required}
    attrs = {attribute.name: 1 for attribute in operator.attributes if attribute.required}
    calls = [(value, attrs, None) for value in ODD_VALUES]
    calls += [(inputs, value, None) for value in ODD_VALUES]
    calls += [(inputs, attrs, value) for value in ODD_VALUES if "array" not in repr(value)]
    for slot, value in itertools.product(operator.inputs, ODD_VALUES):
        calls.append((inputs | {slot.name: value}, attrs, None))
    for attribute, value in itertools.product(operator.attributes, ODD_VALUES):
        calls.append((inputs, attrs | {attribute.name: value}, None))
    for call in calls:
        ours, theirs = (
            outcome(m, operator.graph_type, *call) for m in (oarlock, oarlock_reference)
        )
        assert ours == theirs, call


@pytest.mark.parametrize("axis", [np.array(0, object), np.array([0], object)])
def test_an_axis_tensor_of_objects_is_refused(axis):
    with pytest.raises(InvalidArgumentError, match=r"AxisTensor .*call\.argument_form"):
        oarlock.run_op("concat", {"X": [ONE], "AxisTensor": axis})


def test_an_output_name_that_is_an_array_is_refused():
    with pytest.raises(InvalidArgumentError, match="known_name"):
        oarlock.run_op("concat", {"X": [ONE]}, {}, [np.array(["a", "b"]), "Out"])
