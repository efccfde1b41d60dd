"""The converter kit, on real Paddle and real converters, some with faults planted around them."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.cli import main
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target
from tools.pages import DOCS
from tools.peers import Peer

pytestmark = pytest.mark.peers
PYTHON, PADDLE_2 = (str(Peer("", "", name).python) for name in ("current", "paddle-2.6"))
PLANTED = """
import os, signal, sys
from pathlib import Path
from oarlock_conformance.adapters.openvino import converter as paddle_openvino

MODEL_FORMATS = ["pdmodel"]

def run_paddle_model(path, inputs):
    model, form = Path(path).read_bytes(), Path(path).parent.name
    if b"stack_0.tmp" in model:
        os.abort()
    if b"unsqueeze2_0.tmp" in model:
        sys.exit("no unsqueeze")
    if b"split_0.tmp" in model:
        raise NotImplementedError("no split")
    if b"flatten_0.tmp" in model:
        os.kill(os.getpid(), signal.SIGSEGV)
    if b"slice_0.tmp" in model and "fed" in form:
        raise NotImplementedError("no fed bounds")
    computed = paddle_openvino.run_paddle_model(path, inputs)
    if b"tile_0.tmp" in model and form == "pdmodel-dynamic-fed":
        computed["outputs"] = [computed["outputs"][0] + 1]
    if b"transpose_0.tmp" in model and form == "pdmodel":
        computed["declared"] = [(list(inputs["x"].shape), "float32")]
    return computed
"""
X = '{ dtype = "float32", shape = [2, 3], start = 1 }'
CALLS = {
    "tile": f"x = {X}, repeat_times = [1, 2]",
    "transpose": f"x = {X}, perm = [1, 0]",
    "stack": f"xs = [{X}]",
    "flatten": f"x = {X}",
    "unsqueeze": f"x = {X}, axes = [0]",
    "roll": f"x = {X}, shifts = [1], axis = [1]",
    "slice": f"x = {X}, axes = [1], starts = [0], ends = [2]",
    "reshape": f"x = {X}, shape = [3, 2]",
    "split": f"x = {X}, num_or_sections = 2",
    "concat": f"xs = [{X}, {X}]",
}
TABLE = "format = 1\n" + "".join(
    f'[[case]]\nname = "a"\nwhy = "w"\nop = "{op}"\nargs = {{ {args} }}\n'
    f"result = {X if op == 'concat' else repr('reference')}\n"
    for op, args in CALLS.items()
)


def results_of(folder, *arguments):
    main(["check", *map(str, arguments), "--json", str(folder / "report.json")])
    report = json.loads((folder / "report.json").read_bytes())
    return {result["op"]: result for result in report["results"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    (folder / "planted.py").write_text(PLANTED)
    (folder / "table.toml").write_text(TABLE)
    return folder


@pytest.fixture(scope="module")
def planted(folder):
    options = "--python", PYTHON, "--cases", folder / "table.toml"
    return results_of(folder, folder / "planted.py", *options)


def test_a_case_passes_on_every_form_that_the_converter_reads(planted):
    forms = ["pdmodel", "pdmodel-dynamic", "pdmodel-fed", "pdmodel-dynamic-fed"]
    assert planted["reshape"]["verdict"] == "pass"
    assert planted["reshape"]["forms"] == dict.fromkeys(forms, "pass")


def test_one_wrong_form_fails_the_case_and_is_named(planted):
    result = planted["tile"]
    assert (result["verdict"], result["form"]) == ("wrong-result", "pdmodel-dynamic-fed")
    assert list(result["forms"].values()) == ["pass"] * 3 + ["wrong-result"]
    assert result["evidence"]["model"].splitlines() == [
        'x = paddle.static.data("x", [-1, -1], "float32")',
        'repeat_times = paddle.static.data("repeat_times", [2], "int32")',
        "out = paddle.tile(x, repeat_times)",
    ]


def test_right_values_under_a_wrong_declared_shape_are_a_wrong_result(planted):
    result = planted["transpose"]
    assert (result["verdict"], result["differs_in"]) == ("wrong-result", "shape")
    assert result["detail"] == "output 0 is declared with shape [2, 3], and has [3, 2]"


def test_only_a_converter_that_says_so_lacks_an_operator(planted):
    assert planted["split"]["detail"] == "it says that it lacks the operator\nno split"
    verdicts = [planted[op]["verdict"] for op in ("split", "stack", "unsqueeze", "flatten")]
    assert verdicts == ["unsupported", "crash", "unexpected-error", "crash"]


def test_every_form_is_tried_after_a_crash(planted):
    assert planted["flatten"]["forms"] == {"pdmodel": "crash", "pdmodel-dynamic": "crash"}


@pytest.mark.parametrize(("backend", "opset"), [("paddle-onnx", "13"), ("paddle-onnx:9", "9")])
def test_the_opset_is_chosen_and_shown(backend, opset, tmp_path, capsys):
    results = results_of(tmp_path, backend, "--python", PYTHON, "-k", "gather/scalar-index[int32]")
    assert (results["gather"]["verdict"] == "pass") == (opset == "13")
    (info,) = json.loads((tmp_path / "report.json").read_bytes())["backends"]
    assert (info["versions"]["opset"], f"at opset {opset}," in capsys.readouterr().out) == (
        opset,
        True,
    )


def test_declining_a_valid_model_of_an_operator_that_it_has_is_a_failure(planted):
    result = planted["slice"]
    assert (result["verdict"], result["form"]) == ("unexpected-error", "pdmodel-fed")


def test_what_paddle_itself_gets_wrong_is_not_held_against_it(planted):
    """The table's result for concat is wrong, so Paddle departs from it in every form."""
    assert planted["concat"]["verdict"] == "unsupported"
    assert planted["concat"]["detail"].startswith("Paddle's own run of the model gets wrong-result")


def test_a_listed_operator_is_never_lacking_and_another_paddle_can_save(folder):
    listed = folder / "listed.py"
    listed.write_text(PLANTED + 'OPERATORS = ["stack", "reshape"]')
    options = "--python", PYTHON, "--paddle-python", PADDLE_2, "--cases", folder / "table.toml"
    verdicts = {op: each["verdict"] for op, each in results_of(folder, listed, *options).items()}
    assert verdicts == dict.fromkeys(verdicts, "unsupported") | {
        "stack": "crash",
        "reshape": "pass",
    }
    (backend,) = json.loads((folder / "report.json").read_bytes())["backends"]
    assert (backend["profile"], backend["versions"]["paddle"]) == ("paddle-2.6", "2.6.2")


def test_a_program_that_refuses_everything_passes_nothing(write):
    program = write(
        "program.py",
        """
        import json, os, sys
        hello = dict(protocol=1, name="p", operators=["concat", "split"], model_formats=["json"])
        print(json.dumps(hello), flush=True)
        for request in map(json.loads, sys.stdin):
            size = os.path.getsize(request["args"]["model"])
            message = f"{request['call']} {list(request['args']['feed']['map'])} {size > 0}"
            print(json.dumps(dict(id=request["id"], status="refusal", message=message)), flush=True)
        """,
    )
    cases = {case.id: case for case in built_in_cases(["concat", "split"])}
    with Backend(Target(command=f"{sys.executable} {program}", paddle_python=PYTHON)) as backend:
        run = Runner(backend, strict=False).run
        assert run(cases["concat/rank-one"]).evidence.actual.startswith(
            "a refusal: run_paddle_model ['xs', 'xs_1'"
        )
        unsaved = run(cases["concat/graph-no-inputs"])
        assert (unsaved.verdict, unsaved.forms) == ("unsupported", {})
        assert run(cases["split/sum-short"]).verdict == "wrong-error"
        assert run(cases["split/count-wraps-32-bits"]).detail.startswith("no model with more than")


def test_exported_models_give_their_outputs_without_oarlock(folder, tmp_path):
    command = ["export", str(tmp_path), "--models", "--cases", str(folder / "table.toml")]
    assert main([*command, "--python", PADDLE_2, "--op", "roll"]) == 0
    (model,) = (tmp_path / "models").glob("roll/*/pdmodel/model.pdmodel")
    assert b"save_infer_model/scale" not in model.read_bytes()
    mine = [model.with_suffix(".onnx"), tmp_path / "models" / "notes" / "mine.txt"]
    mine[1].parent.mkdir()
    for file in mine:
        file.write_text("mine")
    assert main([*command, "--python", PYTHON, "--op", "tile", "--op", "concat"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "cases.json",
        "models",
        "schema.json",
    ]
    assert not model.exists()
    assert [file.read_text() for file in mine] == ["mine", "mine"]
    assert list((tmp_path / "models" / "roll").rglob("*.*")) == mine[:1]
    mine[0].unlink()

    index = json.loads((tmp_path / "models" / "oarlock-models.json").read_bytes())
    assert {each["case"] for each in index["left_out"]} == {"concat/a"}
    assert len(index["models"]) == len(list(tmp_path.rglob("model.*"))) == 8
    (output,) = index["models"][0]["outputs"]
    items = np.fromfile(tmp_path / "models" / output["file"], "<f4")
    assert items.reshape(output["shape"]).tolist() == [[1, 2, 3] * 2, [4, 5, 6] * 2]
    harness = """
        import json, numpy as np, paddle
        def read(entry):
            return np.fromfile(entry["file"], entry["dtype"]).reshape(entry["shape"])
        for entry in json.load(open("oarlock-models.json"))["models"]:
            config = paddle.inference.Config(entry["model"], "")
            predictor = paddle.inference.create_predictor(config)
            feed = {each["name"]: paddle.to_tensor(read(each)) for each in entry["inputs"]}
            (found,) = predictor.run([feed[name] for name in predictor.get_input_names()])
            assert np.array_equal(found.numpy(), read(entry["outputs"][0]))
    """
    subprocess.run([PYTHON, "-c", textwrap.dedent(harness)], cwd=tmp_path / "models", check=True)


def test_the_walk_through_word_for_word(write, tmp_path):
    page = (DOCS / "check-your-converter.md").read_text("utf-8")

    def blocks(language):
        return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)

    write("my_converter.py", *blocks("python"))
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHON": PYTHON, "PYTHONPATH": ""}
    runs = [
        subprocess.run(line, shell=True, cwd=tmp_path, env=environment, capture_output=True)
        for line in "".join(blocks("sh")).splitlines()
    ]
    assert [run.returncode for run in runs] == [1, 0, 0, 0]
    assert [text for text in blocks("text") if text not in runs[0].stdout.decode()] == []
    assert "index_select/column-index-on-axis-1" in (tmp_path / "known.toml").read_text("utf-8")
    assert list(tmp_path.glob("cases/models/shape/*/json-dynamic/model.json"))


def test_an_abort_of_paddle2onnx_leaves_no_copy_of_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    report = Peer("", "paddle-onnx").check("-k", "concat/other-dtypes[int16]", "--form", "pdmodel")
    assert {result["verdict"] for result in report["results"]} == {"crash"}
    assert not [path for path in tmp_path.rglob("*") if path.suffix in (".json", ".pdiparams")]
