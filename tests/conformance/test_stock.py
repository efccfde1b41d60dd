"""What the records say that a backend owes, and the stock cases that follow from them."""

import pytest

from oarlock_conformance.cases.owed import deciding_dtypes, highest_rank, is_owed
from oarlock_conformance.cases.stock import STOCK, Stock, stock_rows
from oarlock_conformance.cases.tables import Document, Table, built_in_cases
from oarlock_conformance.files import UsageError
from oarlock_conformance.worker.wire import decode
from oarlock_reference.catalogue import OPERATORS


@pytest.mark.parametrize("op", [op for op, operator in OPERATORS.items() if operator.executable])
def test_the_required_cases_have_just_the_owed_dtypes_and_ranks(op):
    operator = OPERATORS[op]
    cases = [c for c in built_in_cases([op]) if c.call == op and not (c.own_api or c.large)]
    for profile in operator.profiles:
        owed, dtypes, ranks = operator.owed_under(profile), set(), set()
        for case in cases:
            expected = case.expect[profile]
            if expected.level == "required" and not expected.outcomes[0].error:
                args, result = decode({"map": case.args}), decode(expected.outcomes[0].result)
                assert is_owed(op, profile, args, result), (case.id, profile)
                dtypes |= deciding_dtypes(op, args, result)
                ranks.add(highest_rank(op, args, result))
        assert dtypes == set(owed.dtypes)
        assert owed.max_rank in (None, max(ranks))


def test_with_no_call_of_its_own_the_stock_follows_from_the_record(tmp_path):
    document = Document(1, stock_rows("roll", Stock()), "roll")
    cases = {each.id: each.build() for each in Table(tmp_path, document).outlines()}
    assert {case_id.split("/")[1].split("[")[0] for case_id in cases} == set(STOCK)
    assert decode(cases["roll/out"].expect["original"].outcomes[0].result).tolist() == [
        [3, 1, 2],
        [6, 4, 5],
    ]
    levels = [cases[f"roll/bits-float{bits}"].expect["paddle-3.3"].level for bits in (16, 32)]
    assert levels == ["safety", "required"]


def test_a_misspelt_stock_case_is_refused():
    with pytest.raises(UsageError, match="no stock case layout;"):
        stock_rows("roll", Stock(("layout",)))
