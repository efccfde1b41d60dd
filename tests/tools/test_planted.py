from tools.mutation.planted import count_faults


def test_planted_faults_are_counted():
    planted = [
        "concat_grad/out_grad overwritten",
        "gather/int64 through int32",  # which gives wrong values, and lets a bad index through
        "limit_by_capacity/capacity overwritten",
        "number_count/no tail after vectors of 32",
        "roll/refuses rank 0",
        "roll/rolls the other way",
    ]
    assert [count_faults(planted[:count]) for count in range(1, 7)] == [1, 2, 3, 4, 5, 6]
