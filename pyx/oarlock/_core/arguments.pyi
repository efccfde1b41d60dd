from typing import Any

from numpy.typing import NDArray

def as_tensor(op: str, name: str, value: object) -> NDArray[Any]: ...
