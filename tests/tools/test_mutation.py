import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from oarlock_conformance.run.protocol import MAX_LINE_VALUES
from tools.in_process import ask
from tools.mutation.mutants import mutants_of


def test_a_mutant_differs_in_the_way_that_its_id_says():
    module = import_module("oarlock_reference.ops.number_count")
    mutants = {mutant.id: mutant for mutant in mutants_of(module)}
    mutant = mutants["number_count/number_count: for number in numbers.flat -> no first turn"]
    assert mutant.compiled()([0, 1, 1], 2).tolist() == [0, 2]
    assert mutant.original([0, 1, 1], 2).tolist() == [1, 2]


def test_the_command_tells_a_catch_from_an_equivalent_mutant():
    options = "--op", "prune_gate_by_capacity", "-k", ": quotas[expert] > 0 -> quotas[expert] "
    command = [sys.executable, "-m", "tools.mutation", *options]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "5 mutants: 4 caught, 1 equivalent\n")


def test_a_mutant_whose_result_is_past_the_protocols_limit_is_broken(cases):
    case = next(case for case in cases if case.op == "number_count")
    mutant = SimpleNamespace(number_count=lambda **_: [0] * MAX_LINE_VALUES)
    reply = ask(mutant, case)
    assert reply.status == "broken"
    assert f"more than {MAX_LINE_VALUES} values" in reply.message
