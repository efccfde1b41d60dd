import pytest

from oarlock_conformance.run.results import Result
from tools.peers import named


@pytest.mark.parametrize(
    ("name", "verdict", "alone", "listed", "is_victim"),
    [
        ("paddle-2.6", "crash", "pass", [], True),
        ("paddle-2.6", "crash", None, [], False),
        ("paddle-2.6", "crash", "wrong-result", [], False),
        ("paddle-2.6", "wrong-result", "pass", [], False),
        ("paddle-2.6", "crash", "pass", ["wrong-result"], False),
        ("torch", "crash", "pass", [], False),
    ],
)
def test_only_a_crash_that_passes_alone_is_put_down_to_the_heap(
    name, verdict, alone, listed, is_victim
):
    result = Result(name, "tile/a", "tile", "required", verdict, "", 0, alone=alone, listed=listed)
    assert named([name])[0].is_victim(result) == is_victim
