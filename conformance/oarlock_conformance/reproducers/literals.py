"""Values on the wire as Python source. Only literals and names made here go into it."""

import base64
import zlib
from typing import Any

import numpy as np

from oarlock_conformance.reproducers.standalone import Standalone
from oarlock_conformance.worker.layouts import LAYOUTS
from oarlock_conformance.worker.wire import (
    NARROW_FLOATS,
    Tensor,
    decode,
    dtype_named,
    encode,
    tensors_in,
)

MAX_LISTED = 256  # items
MAX_ENTRIES = 16  # of a list of tensors
WIDTH = 88
LAYOUT_MODULE = "worker.layouts"


class Literals:
    def __init__(self, script: Standalone) -> None:
        self._script = script
        self.shared: dict[
            str, str
        ] = {}  # the source of each tensor or buffer that is shared, by name
        script.add_import("import numpy as np")

    def of(self, value: Any) -> str:
        if isinstance(value, list):
            return self._list(value)
        if not isinstance(value, dict):
            return ascii(value)
        if "int" in value:
            return str(int(value["int"]))
        if "tuple" in value:
            entries = [*map(self.of, value["tuple"])]
            return f"({', '.join(entries)}{',' * (len(entries) == 1)})"
        if "map" in value:
            return "{" + ", ".join(f"{k!a}: {self.of(v)}" for k, v in value["map"].items()) + "}"
        source = self._placed(value)
        if "object" in value:
            self.shared[name := f"shared_{abs(int(value['object']))}"] = source
            return name
        return source

    def tensor(self, tensor: Tensor) -> str:
        dtype, shape, items = self.dtype(tensor.dtype.name), list(tensor.shape), tensor.ravel()
        reshape = f".reshape({shape})" * (tensor.ndim != 1)
        if not tensor.size:
            return f"np.zeros({shape}, {dtype})"
        if tensor.size > MAX_LISTED:
            return self._long(items, dtype) + reshape
        with np.errstate(all="ignore"):
            is_plain = tensor.dtype.kind in "biuf" and np.isfinite(tensor).all()
        if is_plain:
            return f"np.array({tensor.tolist()}, {dtype})"
        # A NaN's payload, for one, has no other spelling.
        words = items.view(f"u{min(tensor.itemsize, 8)}")
        listed = ", ".join(map(hex, words.tolist()))
        return f"np.array([{listed}], {words.dtype.name!r}).view({dtype}){reshape}"

    def dtype(self, name: str) -> str:
        if name not in NARROW_FLOATS:
            return repr(name)
        self._script.add_import("import ml_dtypes")
        return f"ml_dtypes.{name}"

    def packed(self, content: bytes) -> str:
        self._script.add_import("import base64")
        self._script.add_import("import zlib")
        text = base64.b64encode(zlib.compress(content, 9)).decode()
        lines = "".join(f"\n    {text[at : at + WIDTH]!r}" for at in range(0, len(text), WIDTH))
        return f"zlib.decompress(base64.b64decode({lines}\n))"

    def _long(self, items: Tensor, dtype: str) -> str:
        if items.dtype.kind in "iuf" and np.isfinite(items[:2]).all():
            first, second = items[:2].tolist()
            with np.errstate(all="ignore"):
                is_small = max(abs(first), abs(second)) < 2**31
                counted = (
                    first + (second - first) * np.arange(items.size) if is_small else items[:0]
                )
                if counted.astype(items.dtype).tobytes() == items.tobytes():
                    return f"({first} + {second - first} * np.arange({items.size})).astype({dtype})"
        content = items.tobytes()
        for period in range(1, MAX_LISTED + 1):
            if content.startswith(content[period * items.itemsize :]):
                return f"np.resize({self.tensor(items[:period])}, {items.size})"
        return f"np.frombuffer({self.packed(content)}, {dtype}).copy()"

    def _placed(self, value: dict[str, Any]) -> str:
        if value.get("cycle"):  # of gigabytes
            count = len(value["hex"]) // 2 // dtype_named(value["dtype"]).itemsize
            items = self.tensor(
                decode(value | {"shape": [count], "cycle": False, "layout": "contiguous"})
            )
            shape = decode(value["shape"])
            cycled = self._script.take("worker.wire", "cycled")
            source = f"{cycled}({items}, {int(np.prod(shape, dtype=object))}).reshape({shape})"
        else:
            source = self.tensor(decode(value | {"layout": "contiguous", "within": None}))
        if within := value.get("within"):
            name, dtype = f"buffer_{int(within['buffer'])}", self.dtype(value["dtype"])
            new_buffer = self._script.take(LAYOUT_MODULE, "new_buffer")
            self.shared.setdefault(name, f"{new_buffer}({int(within['size'])}, {dtype})")
            placed_in = self._script.take(LAYOUT_MODULE, "placed_in")
            return f"{placed_in}({name}, {int(within['offset'])}, {source})"
        if (layout := value.get("layout", "contiguous")) == "contiguous":
            return source
        return f"{self._script.take(LAYOUT_MODULE, LAYOUTS[layout].__name__)}({source})"

    def _list(self, entries: list[Any]) -> str:
        if len(entries) > MAX_ENTRIES:
            if set(map(type, entries)) == {int} and len(entries) > MAX_LISTED:
                return f"{self.tensor(np.array(entries))}.tolist()"
            kinds = {repr(each | {"hex": ""}) if isinstance(each, dict) else "" for each in entries}
            is_alike = len(kinds) == 1 and [*tensors_in(entries)] == entries
            if is_alike and entries[0].keys() == encode(np.zeros(0)).keys():
                stacked = self.tensor(np.stack(decode(entries)))
                return f"[np.array(each) for each in {stacked}]"
        return f"[{', '.join(map(self.of, entries))}]"
