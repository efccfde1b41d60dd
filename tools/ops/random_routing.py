from tools.ops import Notes

NOTES = Notes(
    bounded=[f"last axis of {name}" for name in ("topk_idx", "topk_value", "the result")],
    equivalent={
        "No two of its arguments can have both the same dtype and the same shape.": [
            "one tensor as two arguments is refused",
            "one tensor as two arguments is read once",
        ]
    },
)
