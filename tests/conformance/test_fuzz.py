from functools import cache

import pytest

from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.fuzz.save import save
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.wire import decode
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import generated_cases


@pytest.mark.parametrize("op", OPERATORS)
def test_generated_cases_break_every_rule_and_survive_saving(op, tmp_path):
    cases = {case.id: case for case in generated_cases(op, 500)}
    cited = {case.expect["original"].outcomes[0].error for case in cases.values()}
    # Paddle has no argument like concat_grad's `no_grad` to check, so other backends are not asked.
    assert cited == {None} | {rule.id for rule in OPERATORS[op].rules} - {
        "concat_grad.no_grad_in_range"
    }
    assert any(case.call == "run_op" for case in cases.values()) == OPERATORS[op].executable

    save([*cases.values()][:150], tmp_path / "saved.toml")
    for loaded in load_cases([tmp_path / "saved.toml"]):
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
        "xs[0] is xs[-1] and len(xs) > 1",
        "xs[0].dtype.name == 'bfloat16'",
        "xs[0].ndim == 4 and xs[0].strides[1] < xs[0].strides[3] < xs[0].strides[2]",
    ],
)
def test_generated_calls_reach_the_faults_of_real_ports(condition):
    calls = [decode(case.args["xs"]) for case in valid_concats()]
    assert any(eval(condition, {"xs": xs}) for xs in calls)


@cache
def valid_concats():
    cases = generated_cases("concat", 600)
    return [c for c in cases if c.call == "concat" and not c.expect["original"].outcomes[0].error]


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
