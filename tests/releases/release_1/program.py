"""A backend that speaks protocol 1 itself, and accepts no request but release 1's own."""

import json
import sys

X = {"dtype": "int16", "shape": [2], "hex": "01000200"}
RESULT = {"dtype": "int16", "shape": [2, 2], "hex": "01000200" * 2}
REFUSAL = {"status": "refusal", "message": "no", "category": "InvalidArgument"}
EXCHANGES = [
    ({"x": X, "shape": [2, 2]}, {"status": "result", "value": RESULT, "changed": []}),
    ({"x": X | {"layout": "strided"}, "shape": [2, 2]}, {"status": "result", "value": X}),
    ({"x": X, "shape": [0]}, REFUSAL | {"rule": "expand_v2.size_not_zero"}),
    ({"x": X, "shape": [{"int": "9007199254740993"}]}, {"status": "unsupported", "message": "no"}),
]

print(json.dumps({"protocol": 1, "name": "program", "operators": ["expand_v2"]}), flush=True)
for request in map(json.loads, sys.stdin):
    assert request["call"] == "expand_v2"
    reply = next(reply for args, reply in EXCHANGES if args == request["args"])
    print(json.dumps({"id": request["id"], **reply}), flush=True)
