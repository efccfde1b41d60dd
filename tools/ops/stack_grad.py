from tools.ops import Notes

NOTES = Notes(
    equivalent={
        "The gradient has an axis more than an input.": [
            "one tensor as two arguments is refused",
            "one tensor as two arguments is read once",
        ]
    },
)
