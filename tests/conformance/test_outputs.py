"""An operator with several outputs, in each place that reads a result."""

import numpy as np
import pytest

import oarlock_reference
from oarlock_conformance.cases.outputs import result_of_flat
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.harvest.calls import calls_in
from oarlock_conformance.harvest.trace import Node, Recorded, Trace
from oarlock_conformance.run import freedoms
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.model_export import expected_outputs
from oarlock_conformance.run.models import judge_model
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.wire import decode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Output

PLAINEST = plainest_case("sequence_pad")
PADDED, LENGTHS = oarlock_reference.sequence_pad(**decode({"map": PLAINEST.args}))
as_function_and_node = pytest.mark.parametrize(
    "case", [PLAINEST, plainest_case("sequence_pad", as_node=True)], ids=["function", "node"]
)


@as_function_and_node
@pytest.mark.parametrize(
    ("outputs", "verdict"),
    [
        ([PADDED, LENGTHS], "pass"),
        ([PADDED, LENGTHS + 1], "wrong-result"),
        ([LENGTHS, PADDED], "wrong-result"),
        ([PADDED], "wrong-result"),
        ([PADDED, LENGTHS, LENGTHS], "wrong-result"),
    ],
)
def test_a_converter_is_judged_on_each_output(case, outputs, verdict):
    _, judgement = judge_model(case, "original", Reply("result", value=outputs), strict=False)
    assert judgement.verdict == verdict


@as_function_and_node
def test_the_model_export_has_each_output(case):
    exported = expected_outputs(case, "original")
    assert [each.tolist() for each in exported] == [PADDED.tolist(), LENGTHS.tolist()]


def test_a_list_output_takes_what_the_others_leave(monkeypatch):
    outputs = Output("First"), Output("Pieces", "list"), Output("Skip", "unused"), Output("Last")
    monkeypatch.setitem(OPERATORS, "split", OPERATORS["split"]._replace(outputs=outputs))
    assert result_of_flat("split", "split", [1, 2, 3, 4]) == (1, [2, 3], 4)
    assert result_of_flat("split", "run_op", [1, 2, 3]) == {"First": 1, "Pieces": [2], "Last": 3}


@as_function_and_node
def test_a_freedom_sees_the_whole_result(case, monkeypatch):
    def allows(args, expected, actual):
        """The sequences may come in reverse, if their lengths do too."""
        return all(np.array_equal(a[::-1], b) for a, b in zip(expected, actual, strict=True))

    freedom = {"allows": allows, "UNDER_STRICT": True}
    monkeypatch.setattr(freedoms, "declared_for", lambda op, part, name: freedom[name])

    def verdict(padded, lengths):
        value = (padded, lengths) if case is PLAINEST else {"Length": lengths, "Out": padded}
        return judge(case, "original", Reply("result", value=value), strict=False).verdict

    assert verdict(PADDED[::-1], LENGTHS[::-1]) == "pass"
    assert verdict(PADDED[::-1], LENGTHS[::-1] + 1) == "wrong-result"
    assert verdict(PADDED[::-1], LENGTHS[::-1].astype("int32")) == "wrong-result"


@pytest.mark.parametrize(
    ("node_type", "slots"),
    [("sequence_pad", "X PadValue Out Length"), ("pd_op.sequence_pad", "x pad_value 0 1")],
)
def test_harvest_reads_each_output(node_type, slots, tmp_path):
    recorded = {}
    for number, (slot, tensor) in enumerate(zip(slots.split(), [PADDED, PADDED, PADDED, LENGTHS])):
        np.save(tmp_path / f"{number}.npy", tensor)
        recorded[slot] = Recorded(number, slot, False)
    inputs, outputs = dict([*recorded.items()][:2]), dict([*recorded.items()][2:])
    node = Node(node_type, "pad", "", inputs=inputs, outputs=outputs)
    ((_, call),) = calls_in(Trace("2.6.2", {}, [node], tmp_path))
    assert [each.tolist() for each in call.result] == [PADDED.tolist(), LENGTHS.tolist()]
