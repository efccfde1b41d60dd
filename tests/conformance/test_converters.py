"""The parts of the converter kit that need no Paddle."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pytest

from oarlock_conformance.cases.case import Case, Expectation, Outcome
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.cli import main
from oarlock_conformance.models.source import BUILDERS, arguments_of_node, source_of
from oarlock_conformance.run.models import judge_model
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.load import RECORDS, LoadError
from oarlock_conformance.worker.serve import greeting
from oarlock_conformance.worker.wire import encode
from oarlock_reference.catalogue import OPERATORS
from tools.pages import DOCS

X = np.zeros((2, 3), "float32")
EXPECT = {"original": Expectation("required", [Outcome(result=encode(X))])}
CASE = Case(id="tile/a", op="tile", why="", call="tile", args={}, expect=EXPECT)


@pytest.fixture(autouse=True)
def records():
    RECORDS.update(json.loads(json.dumps(plain_records())))


@pytest.mark.parametrize(
    ("declared", "verdict"),
    [
        ([([2, 3], "float32")], "pass"),
        ([([-1, "width"], None)], "pass"),
        ([([None, 3], None)], "pass"),
        ([(None, "float32")], "pass"),
        ([([3, -1], "float32")], "wrong-result"),
        ([([0, 3], "float32")], "wrong-result"),
        ([([-1], "float32")], "wrong-result"),
        ([([], "float32")], "wrong-result"),
        ([([2, 3], "float64")], "wrong-result"),
        ([([2, 3], "tensor(float)")], "broken"),
        ([], "broken"),
    ],
)
def test_declared_shapes_and_dtypes(declared, verdict):
    reply = Reply("result", value={"outputs": [X], "declared": declared})
    assert judge_model(CASE, "original", reply, strict=False)[1].verdict == verdict


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        ((X,), "pass"),
        ([X, X], "wrong-result"),
        ([], "wrong-result"),
        (X, "broken"),
        (None, "broken"),
        ({"outputs": [X], "shapes": [[9]]}, "broken"),
    ],
)
def test_what_a_converter_may_return(value, verdict):
    reply = Reply("result", value=value)
    assert judge_model(CASE, "original", reply, strict=False)[1].verdict == verdict


@pytest.mark.parametrize(
    "names",
    [
        {"MODEL_FORMATS": "json"},
        {"MODEL_FORMATS": [".json"]},
        {"MODEL_FORMATS": []},
        {"OPERATORS": ["reshape2"]},
    ],
)
def test_a_misspelt_list_stops_the_run(names):
    with pytest.raises(LoadError, match=next(iter(names))):
        greeting(SimpleNamespace(run_paddle_model=id, **names), "c")


def test_a_python_without_paddle_is_told_what_to_install(write, capsys):
    assert (
        main(["check", str(write("c.py", "run_paddle_model = id")), "-k", "concat/rank-one"]) == 2
    )
    assert "pip install paddlepaddle" in capsys.readouterr().err


def test_an_export_of_models_replaces_no_folder_of_the_users(tmp_path, capsys):
    (tmp_path / "models" / "mine").mkdir(parents=True)
    assert main(["export", str(tmp_path), "--models", "--op", "shape"]) == 2
    assert "holds something other than exported models" in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*")] == ["models", "mine"]


def last_lines(op, **arguments):
    forms = [
        source_of(op, arguments, dynamic, fed) for fed in (None, "int32") for dynamic in (0, 1)
    ]
    return [form and form.text.splitlines()[-1].removeprefix("out = ") for form in forms]


def test_a_form_that_would_repeat_another_is_left_out():
    assert last_lines("shape", x=np.zeros(())) == ["paddle.shape(x)", None, None, None]
    fed = ["paddle.reshape(x, [shape, 2])"] * 2
    assert last_lines("reshape", x=X, shape=[np.array([3]), 2]) == [None, None, *fed]


def test_a_node_is_written_as_an_index():
    attrs = {"axes": [1], "starts": [-1], "ends": [2**31 - 1], "decrease_axis": [1]}
    lines = last_lines("slice", **arguments_of_node("slice", {"Input": X}, attrs))
    assert lines == ["x[:, -1]"] * 2 + ["x[:, size]"] * 2
    attrs = {"axes": [0], "starts": [0], "ends": [2], "steps": [1], "none_axes": [1]}
    attrs |= {"values": [float("inf")], "shape": [1]}
    line, *_ = last_lines("set_value", **arguments_of_node("set_value", {"Input": X}, attrs))
    assert line.endswith('(x, np.s_[0:2:1, None, :], np.reshape([float("inf")], [1]))')


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        ("slice", {"axes": [1], "starts": [0], "ends": [2], "decrease_axis": [1]}),
        ("slice", {"axes": [1], "starts": [0], "ends": [1], "decrease_axis": [0]}),
        ("transpose", {"perm": [b"print(1)"]}),
    ],
)
def test_a_call_that_no_user_can_write_gets_no_other_model_in_its_place(op, arguments):
    with pytest.raises(NotImplementedError):
        last_lines(op, x=X, **arguments)


def test_text_in_an_argument_stays_text():
    line, *_ = last_lines("transpose", x=X, perm=["'); print(1); ('"])
    assert line == """paddle.transpose(x, ["'); print(1); ('"])"""


def test_the_page_lists_the_operators_that_have_models():
    page = " ".join((DOCS / "check-your-converter.md").read_text("utf-8").split())
    listed = page.partition(f" {len(BUILDERS)} operators have models.")[2].partition(". ")[0]
    assert {*re.findall(r"\w+", listed)} & OPERATORS.keys() == {
        op for op in OPERATORS.keys() - BUILDERS.keys() if not op.endswith("_grad")
    }
