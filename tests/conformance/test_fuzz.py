import pytest

from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.fuzz.save import save
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.wire import decode
from oarlock_reference import RULES
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import generated_cases


@pytest.mark.parametrize("op", OPERATORS)
def test_generated_cases_break_every_rule_and_survive_saving(op, tmp_path):
    cases = {case.id: case for case in generated_cases(op, 500)}
    cited = {case.expect["original"].outcomes[0].error for case in cases.values()}
    # Only a graph can lack an input, so the tables cover those rules.
    missing_slots = {rule.id for rule in RULES.values() if rule.category == "NotFound"}
    assert cited == {None} | {rule.id for rule in RULES.values() if rule.op == op} - missing_slots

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
