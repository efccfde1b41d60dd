from oarlock import number_count
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing


def clipping(numbers: Tensor, upper_range: int) -> Tensor:
    number_count(numbers, upper_range)
    return number_count(numbers.clip(None, upper_range - 1), upper_range)


NOTES = Notes(
    races={"numbers": lambda x: number_count(x, 4)},
    misreadings={
        "clips to the range": clipping,
        "refuses what it should skip": refusing(
            number_count, lambda numbers, upper_range: (numbers >= upper_range).any()
        ),
    },
    equivalent={
        "The order of the numbers does not bear on their counts.": [
            "channels-last strides of numbers misread"
        ],
        "A value that float64 rounds is out of range either way.": ["int64 through float64"],
    },
)
