"""Saves models for `oarlock verify`: `python save_networks.py FOLDER NAME...`, beside Paddle.

With FLAGS_enable_pir_api=0, Paddle 3 saves the older format.
"""

import sys

import paddle
from paddle import nn
from paddle.static import InputSpec
from paddle.vision import models


class Applying(nn.Layer):
    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.LayerList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


def floats(*shape):
    return [InputSpec(shape, "float32", "x")]


def transformer():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64), 2)
    model = nn.Sequential(nn.Embedding(50, 32), encoder, nn.Linear(32, 10))
    return model, [InputSpec([-1, -1], "int64", "x")]


def recurrent():
    return Applying(lambda x, lstm: lstm(x)[0], nn.LSTM(8, 16, 2)), floats(-1, 5, 8)


def blocks():
    """Many sorts of node, each once, for planting faults in."""

    def forward(x, conv, norm, linear, layer_norm):
        y = nn.functional.relu(norm(conv(x)))
        y = nn.functional.avg_pool2d(y, 2)
        y = y.flatten(2).transpose([0, 2, 1])
        y = nn.functional.elu(linear(layer_norm(y)))
        left, right = paddle.split(y, 2, 2)
        y = paddle.concat([left * paddle.tanh(right), left - right], 2)
        return nn.functional.softmax(y[:, 1:13].reshape([-1, 6, 16]).tile([1, 2, 1]), -1)

    layers = nn.Conv2D(3, 8, 3, padding=1), nn.BatchNorm2D(8), nn.Linear(8, 8), nn.LayerNorm(8)
    return Applying(forward, *layers), floats(-1, 3, 8, 8)


def fusion():
    """Paddle Inference 3.3.1 cannot load the three nodes in the middle of these 200."""

    def forward(x, *linears):
        for linear in linears[:33]:
            x = x + linear(x)
        y = x.transpose([0, 2, 1]).reshape([3, 8])
        x = paddle.concat([y, y], 1).tanh()
        for linear in linears[33:]:
            x = x + linear(x)
        return x

    linears = [nn.Linear(size, size) for size in [2] * 33 + [16] * 33]
    return Applying(forward, *linears), floats(3, 4, 2)


def ties():
    """Two columns have the same weights, and most of the rest is 0."""
    linear = nn.Linear(8, 6)
    weight = linear.weight.numpy()
    weight[:, 1] = weight[:, 4] = abs(weight[:, 1]) + 1
    weight[:, [0, 2, 3]] = -abs(weight[:, [0, 2, 3]])
    linear.weight.set_value(weight)

    def forward(x, linear, table):
        scores = nn.functional.relu(linear(x))
        return table(scores.argmax(1)), scores.topk(5)[1]

    return Applying(forward, linear, nn.Embedding(6, 4)), floats(-1, 8)


def branches():
    def forward(x, linear):
        y = paddle.static.nn.cond(x.mean() > 0.5, lambda: linear(x), lambda: x * 3)
        start = paddle.zeros([1])
        _, y = paddle.static.nn.while_loop(
            lambda i, _: i < 3, lambda i, z: (i + 1, z * 1.5), [start, y]
        )
        return y.exp().transpose([1, 0])

    return Applying(forward, nn.Linear(4, 4)), floats(-1, 4)


def window_attention():
    def forward(x, attention, norm):
        windows = paddle.roll(norm(x), [-2, -2], [1, 2]).reshape([-1, 2, 4, 2, 4, 16])
        windows = attention(windows.transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 16, 16]))
        y = (
            windows.reshape([-1, 2, 2, 4, 4, 16])
            .transpose([0, 1, 3, 2, 4, 5])
            .reshape([-1, 8, 8, 16])
        )
        return x + paddle.roll(y, [2, 2], [1, 2])

    return Applying(forward, nn.MultiHeadAttention(16, 2), nn.LayerNorm(16)), floats(-1, 8, 8, 16)


def flat():
    """Its output is nearly 0 everywhere, as a detector's is on noise."""
    return Applying(lambda x, linear: (linear(x) - 25).sigmoid(), nn.Linear(4, 4)), floats(-1, 4)


def noisy():
    return Applying(lambda x: x + paddle.rand([4])), floats(2, 4)


def last_row():
    """Paddle 3.3.1 takes the first row here, if the model is a .pdmodel."""
    return Applying(lambda x: x.exp()[paddle.shape(x)[0] - 4, ::2]), floats(3, 4)


def vision(name):
    return getattr(models, name)(num_classes=10), floats(-1, 3, 64, 64)


for name in sys.argv[2:]:
    paddle.seed(0)
    model, inputs = globals()[name]() if name in globals() else vision(name)
    model.eval()
    static = paddle.jit.to_static(model, inputs, full_graph=True)
    paddle.jit.save(static, f"{sys.argv[1]}/{name}")
