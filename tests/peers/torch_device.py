"""The device `fake`, which torch loads through an entry point. $FAKE_KERNELS picks its kernels.

- none: only transfers, to and from the host.
- fallback: torch's fallback to the CPU takes all else. With `registered`, under the device's name.
- throwing: kernels that only raise.
- right: index_select, cat and copies. With `dying`, a bad index ends the device, and with
  `half-dying` only its kernels.
"""

import os
from pathlib import Path

import torch
from torch.utils._python_dispatch import _disable_current_modes
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

KERNELS = os.environ["FAKE_KERNELS"]
COMPUTING = [
    "cat",
    "cat.out",
    "stack",
    "index_select",
    "roll",
    "repeat",
    "sum.dim_IntList",
    "fill_.Scalar",
]
lost = []


def on_host(tensor):
    with _disable_current_modes():  # a real kernel's own memory is no matter for the dispatcher
        return torch.ops.fake.on_host(tensor)


def throw(*_, **__):
    raise RuntimeError("as asked")


def copy_from(source, target, non_blocking=False):
    is_transfer = "cpu" in (source.device.type, target.device.type)
    if lost and KERNELS == "dying":
        raise RuntimeError("ACL stream synchronize failed")
    if not is_transfer and KERNELS == "throwing":
        throw()
    if not is_transfer and KERNELS in ("none", "fallback", "registered"):
        raise NotImplementedError("it has no kernel that copies")
    on_host(target).copy_(on_host(source))
    return target


def index_select(x, axis, index):
    if lost:
        raise RuntimeError("ACL stream synchronize failed")
    try:
        return on_host(x).index_select(axis, on_host(index)).to(x.device)
    except (IndexError, RuntimeError):
        lost.extend([True] * KERNELS.endswith("dying"))
        raise


def cat(xs, axis=0):
    return torch.cat([on_host(x) for x in xs], axis).to(xs[0].device)


def load():
    global library  # its kernels last as long as it does
    _setup_privateuseone_for_python_backend("fake")
    torch.ops.load_library(Path(__file__).with_suffix(".so").with_stem("libfake"))
    library = torch.library.Library("aten", "IMPL", "PrivateUse1")
    library.impl("_copy_from", copy_from)
    if KERNELS == "fallback":
        torch.ops.fake.fall_back_everywhere()
    elif KERNELS == "registered":
        for name in COMPUTING:
            torch.ops.fake.fall_back_for(name)
    elif KERNELS == "throwing":
        for name in COMPUTING:
            library.impl(name, throw)
    elif KERNELS != "none":
        library.impl("index_select", index_select)
        library.impl("cat", cat)
