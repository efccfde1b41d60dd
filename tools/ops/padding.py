from typing import Any

import oarlock
from tools.ops import Function, Notes, refusing


def _reversed(op: str) -> Function:
    def port(paddings: Any, **args: Any) -> Any:
        pairs = [paddings[i : i + 2] for i in range(0, len(paddings), 2)]
        return getattr(oarlock, op)(
            paddings=[width for pair in pairs[::-1] for width in pair], **args
        )

    return port


def _taking(mode: str, other: str) -> Function:
    def port(**args: Any) -> Any:
        if args.get("mode") == mode:
            args["mode"] = other
        return oarlock.pad3d(**args)

    return port


NOTES = {
    "pad": Notes(
        bounded=["length of paddings"],
        misreadings={"starts at the last axis": _reversed("pad")},
        equivalent={"Neither is negative.": ["pad: default=0 -> default=1"]},
    ),
    "pad3d": Notes(
        bounded=["length of paddings"],
        misreadings={
            "starts at the depth": _reversed("pad3d"),
            "replicates to reflect": _taking("reflect", "replicate"),
            "ignores the format": lambda data_format="NCDHW", **args: oarlock.pad3d(**args),
            "refuses to cut": refusing(oarlock.pad3d, lambda paddings, **_: min(paddings) < 0),
        },
        equivalent={
            "Place 0 lies within x.": [
                f"_source: place < 0 -> place {test}{which}"
                for test in ("<= 0", "< 1")
                for which in ("", " #2")
            ]
        },
    ),
}
