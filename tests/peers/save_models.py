"""Saves the models that test_harvest.py needs: `python save_models.py FOLDER`, beside Paddle."""

import sys

import numpy as np
import paddle
from paddle import static

IS_PADDLE_3 = paddle.__version__.startswith("3.")


def every_form():
    x, ids = static.data("x", [-1, 4, 6], "float32"), static.data("ids", [2, 2], "int64")
    n = paddle.shape(x)[0]
    one = (n - 1).astype("int32")
    weight = paddle.ParamAttr(initializer=paddle.nn.initializer.Constant(0.4321))
    outputs = [
        paddle.nn.Embedding(50, 8, padding_idx=3, weight_attr=weight)(ids + 2),
        *(x.reshape(shape) for shape in ([n, -1], [0, -1], paddle.shape(x))),
        x[..., 1],
        x[0, ::2],
        x[:, n:],
        x[:, 2:2],
        x.flatten(1),
        *(paddle.gather(x, ids[0], axis) for axis in (1, one.reshape([1]))),
        paddle.gather_nd(x, ids),
        paddle.index_select(x, ids[0], 2),
        *(paddle.roll(x, shift, 1) for shift in (1, n)),
        *(piece for sections in (2, [1, -1], [one, -1]) for piece in paddle.split(x, sections, 1)),
        x.unsqueeze(0).squeeze(0),
        paddle.stack([x, x], 1),
        paddle.concat([x, x + 1], one.reshape([1])),
        x.tile([1, n, 1]),
        *(x.astype(dtype).transpose([0, 2, 1]) for dtype in ("bool", "float64", "bfloat16")),
        x.astype("uint8").reshape([-1]),
        x[:1].expand([n, 4, 6]),
        x.sum().expand([2, 3]),
        paddle.nn.functional.gather_tree(ids[None], ids[None]),
    ]
    y = x + 1
    for index, value in [
        (np.s_[:, 1], -np.inf),
        (np.s_[:, ::2], x[:, :2]),
        (0, np.full(6, 0.4321, "float32")),
        (np.s_[:, n], 1),
    ]:
        y = static.setitem(y, index, value)
    _, looped = static.nn.while_loop(
        lambda i, _: i < 2, lambda i, z: (i + 1, z.transpose([0, 1, 2])), [paddle.zeros([1]), x + 2]
    )
    array = paddle.tensor.create_array("float32", [x, x])
    if not IS_PADDLE_3:  # a detector's boxes have a LoD
        boxes = x.block.create_var(dtype="float32", lod_level=1)
        x.block.append_op(
            type="lod_reset",
            inputs={"X": x},
            outputs={"Out": boxes},
            attrs={"target_lod": [0, 1, 2]},
        )
        outputs.append(boxes[:, 1:])
    return [x, ids], [*outputs, y, looped, array[:1][0]]


def last_row():
    """Paddle 3.3.1 takes the first row here, if the model is a .pdmodel."""
    x = static.data("x", [3, 4], "float32")
    return [x], [x[paddle.shape(x)[0] - 4, ::2]]


def save(name, build, **options):
    with static.program_guard(static.Program(), static.Program()), paddle.utils.unique_name.guard():
        inputs, outputs = build()
        executor = static.Executor(paddle.CPUPlace())
        executor.run(static.default_startup_program())
        static.save_inference_model(f"{sys.argv[1]}/{name}", inputs, outputs, executor, **options)


if IS_PADDLE_3:
    spec = static.InputSpec([-1, 3, 64, 64], "float32", "x")
    paddle.jit.save(paddle.vision.models.shufflenet_v2_x0_25(), f"{sys.argv[1]}/vision", [spec])
paddle.enable_static()
if IS_PADDLE_3:
    save("pir", every_form)
else:
    save("proto", every_form)
    save("older", every_form, legacy_format=True)
    save("last_row", last_row)
