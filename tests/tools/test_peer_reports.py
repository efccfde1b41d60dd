import msgspec
import pytest

from oarlock_conformance.run.results import Report, Result
from tools.peers import Peer, named


def result_of(case, verdict="crash", **fields):
    return Result("paddle", case, case.partition("/")[0], "required", verdict, "", 0, **fields)


@pytest.mark.parametrize(
    ("name", "verdict", "alone", "known", "is_victim"),
    [
        ("paddle-2.6", "crash", "pass", None, True),
        ("paddle-2.6", "crash", "missed-error", None, True),
        ("paddle-2.6", "crash", None, None, False),
        ("paddle-2.6", "wrong-result", "pass", None, False),
        ("paddle-2.6", "crash", "pass", "It varies.", False),
        ("torch", "crash", "pass", None, False),
    ],
)
def test_only_an_unexpected_crash_that_does_not_recur_is_put_down_to_the_heap(
    name, verdict, alone, known, is_victim
):
    result = result_of("tile/a", verdict, alone=alone, known=known)
    assert named([name])[0].is_victim(result) == is_victim


@pytest.mark.peers
def test_a_victim_is_judged_by_what_it_gives_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(Peer, "report", tmp_path / "report.json")
    [peer] = named(["paddle-2.6"])
    victim = result_of("index_select_grad/empty-index", alone="missed-error")
    peer.report.write_bytes(msgspec.json.encode(Report(results=[victim, result_of("tile/a")])))
    results = peer.saved_report().results
    assert [(each.verdict, each.fails_run) for each in results] == [
        ("missed-error", False),
        ("crash", True),
    ]
