from oarlock import concat
from tools.ops import Notes, refusing, shortcut

NOTES = Notes(
    bounded=["axis"],
    misreadings={
        "shortcut for one input": shortcut(
            concat, lambda xs, **_: len(xs) == 1, lambda xs, **_: xs[0]
        ),
        "casts to the first dtype": lambda xs, axis=0: concat(
            [x.astype(xs[0].dtype) for x in xs], axis
        ),
        "skips empty inputs": lambda xs, axis=0: concat([x for x in xs if x.size] or xs[:1], axis),
        "takes 256 inputs at most": lambda xs, axis=0: concat(xs[:256], axis),
        "a table of 3,072 pointers": lambda xs, axis=0: concat(xs[:3072], axis),
        "wraps the axis": lambda xs, axis=0: concat(xs, axis % xs[0].ndim),
        "refuses a negative axis": refusing(concat, lambda xs, axis=0: axis < 0),
        "refuses empty inputs": refusing(concat, lambda xs, **_: any(x.size == 0 for x in xs)),
    },
    equivalent={
        "The LoDs have as many levels by now.": ["_merged: lods[0] -> lods[-1] #2"],
        "The inputs share one dtype by now.": ["concat: xs[0] -> xs[-1]"],
    },
)
