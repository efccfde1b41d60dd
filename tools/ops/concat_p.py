from typing import Any

from oarlock import infer_concat_p as infer
from tools.ops import Notes, refusing, shortcut


def comparing_two(xs: Any, axis: int) -> Any:
    shape, *types = xs[0]
    later: Any = [((*shape[:axis], x[0][axis], *shape[axis + 1 :]), *types) for x in xs[2:]]
    return infer([*xs[:2], *later], axis)


NOTES = Notes(
    bounded=["axis"],
    misreadings={
        "shortcut for one input": shortcut(
            infer, lambda xs, axis: len(xs) == 1, lambda xs, axis: xs[0]
        ),
        "compares only two inputs": comparing_two,
        "forgets the variable type": lambda **args: infer(**args)._replace(var_type="lod_tensor"),
        "refuses unknown sizes": refusing(infer, lambda xs, axis: -1 in xs[0][0]),
    },
    equivalent={
        "That turn compares the first input with itself.": [
            "infer_concat_p: for n, (_, dtype, var_type) in enumerate(inputs, 1) -> no first turn"
        ],
        "Both checks cite the same rule.": [
            "_as_var_desc: if not isinstance(var_type, str) or var_type not in VAR_TYPES, "
            "before if not isinstance(dtype, str) or dtype not in DTYPES"
        ],
    },
)
