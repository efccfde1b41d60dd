import json

import pytest

from oarlock_conformance.cases.tables import built_in_cases, load_cases
from oarlock_conformance.fuzz.save import save
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.wire import arrays_in, decode
from oarlock_reference.catalogue import OPERATORS
from tools.generated import generated_cases
from tools.peers import ROOT


def generated(op):
    """As many as it takes."""
    return (case for seed in range(40) for case in generated_cases(op, seed=seed))


@pytest.mark.parametrize("op", OPERATORS)
def test_generated_cases_break_every_rule(op):
    # Paddle has no argument like concat_grad's `no_grad` to check, so other backends are not asked.
    unseen = {None, *(rule.id for rule in OPERATORS[op].rules)} - {"concat_grad.no_grad_in_range"}
    if OPERATORS[op].is_adjoint:  # no backward pass breaks the others, so the same holds for them
        unseen &= {None, f"{op}.grad_shape"}
    unseen |= {"run_op"} if OPERATORS[op].executable else set()
    unseen |= {"a second call"} if OPERATORS[op].executable else set()
    for case in generated(op):
        unseen -= {case.call, *(each.outcomes[0].error for each in case.expect.values())}
        unseen -= {"a second call"} if case.before else set()
        if not unseen:
            break
    assert unseen == set()


def test_a_seed_gives_the_same_cases_whatever_else_is_imported(python, write):
    write("constants.py", f"SIZES = {[*range(101, 999)]}")
    code = f"""
import sys
sys.path.append({str(ROOT)!r})
from tools.generated import cases_of, for_each_case
for_each_case(cases_of("roll"), lambda case: print(case.id), 0, 100)
"""
    printed = [python("-c", first + code, check=True).stdout for first in ("", "import constants")]
    assert printed[0] == printed[1] != ""


def test_a_list_of_no_tensors_survives_saving(tmp_path):
    (case,) = built_in_cases(["unstack"], "unstack/no-pieces")
    save([case], tmp_path / "saved.toml")
    (loaded,) = load_cases([tmp_path / "saved.toml"])
    assert loaded.expect["original"].outcomes[0].result == []


@pytest.mark.parametrize("op", OPERATORS)
def test_generated_cases_survive_saving(op, tmp_path):
    # A table holds the few faults of a run, but not many calls from the ladder.
    ordered = sorted(generated_cases(op), key=lambda case: len(repr(case)))
    short = [case for case in ordered if len(repr(case)) < 20_000]
    cases = {case.id: case for case in ordered[: len(short) + 1]}
    save(cases.values(), tmp_path / "saved.toml")
    for loaded in load_cases([tmp_path / "saved.toml"]):
        assert loaded.before == cases[loaded.id].before
        assert (loaded.args, loaded.call) == (cases[loaded.id].args, cases[loaded.id].call)
        for profile, expectation in cases[loaded.id].expect.items():
            first = expectation.outcomes[0]
            reply = Reply(
                "refusal" if first.error else "result",
                0,
                decode(first.result),
                "",
                first.category,
                first.error,
            )
            assert judge(loaded, profile, reply, strict=True).verdict == "pass"


@pytest.mark.parametrize(
    "condition",
    [
        "len(xs) > 1024",
        "max(xs[0].shape) > 1024",
        "len({*map(id, xs)}) < len(xs)",
        "xs[0].dtype.name == 'bfloat16'",
        "xs[0].base is xs[-1].base is not None and xs[0] is not xs[-1]",
        "any(x.flags.c_contiguous and x.size and x.ctypes.data % 16 for x in xs)",
        "any(x.ndim > 2 and 0 < x.strides[1] < x.strides[-1] <= x.strides[0] for x in xs)",
    ],
)
def test_generated_calls_reach_the_faults_of_real_ports(condition):
    valid = (case for case in generated("concat") if not case.expect["original"].outcomes[0].error)
    calls = (
        arrays_in(decode(case.args["xs"]), with_lod=False)
        for case in valid
        if case.call == "concat"
    )
    assert any(eval(condition, {"xs": xs}) for xs in calls)


def test_each_fault_is_found_shrunk_and_saved(oarlock, backend, tmp_path):
    port = backend(
        "if x.ndim == 0: os._exit(1)\n"
        "    if x.dtype == 'int64': x = x.astype('int32').astype('int64')"
    )
    arguments = "fuzz", port, "--seed", 3, "--save", "found.toml"
    run = oarlock(*arguments)
    assert run.status == 1
    saved = (tmp_path / "found.toml").read_text()
    assert [decode(case.args["x"]).size for case in load_cases([tmp_path / "found.toml"])] == [1, 1]
    assert sorted(oarlock("check", port, "--cases", "found.toml").verdicts.values()) == [
        "crash",
        "wrong-result",
    ]
    assert oarlock("check", "--cases", "found.toml").status == 0
    assert oarlock(*arguments).out == run.out
    assert (tmp_path / "found.toml").read_text() == saved


def test_statuses(oarlock):
    assert oarlock("fuzz", "oarlock", "--op", "concat", "--examples", 30).status == 0
    assert oarlock("fuzz", "numpy", "--op", "gather_tree").status == 2
    assert oarlock("fuzz").status == 2


def test_the_report_has_its_faults_as_a_check_does(oarlock, backend, tmp_path):
    port = backend("if x.dtype == 'int32': raise ValueError(f'no int32 of {x.shape}')")
    # Enough that any seed draws int32: what one gives depends on how the package is installed.
    assert oarlock("fuzz", port, "--examples", 600, "--json", "f.json").status == 1
    report = json.loads((tmp_path / "f.json").read_bytes())
    (fault,) = report["faults"]
    assert (report["passed"], "only int32" in fault["summary"]) == (False, True)
    assert {*fault["cases"]} == {
        r["id"] for r in report["results"] if r["verdict"] == "unexpected-error"
    }
