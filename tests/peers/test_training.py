"""The example that trains an embedding table, against Paddle's own training."""

import runpy
import subprocess

import numpy as np
import pytest

from tools.peers import ROOT, Peer

pytestmark = pytest.mark.peers
IN_PADDLE = """
import numpy as np, paddle
given = np.load("given.npz")
ids, targets = paddle.to_tensor(given["ids"]), paddle.to_tensor(given["targets"])
table = paddle.nn.Embedding({ROWS}, {WIDTH}, padding_idx={PADDING})
table.weight.set_value(given["start"])
optimizer = paddle.optimizer.SGD({RATE}, parameters=table.parameters())
for _ in range({STEPS}):
    paddle.nn.functional.mse_loss(table(ids).sum(1), targets).backward()
    optimizer.step()
    optimizer.clear_grad()
np.save("trained.npy", table.weight.numpy())
"""


@pytest.mark.parametrize("environment", ["current", "paddle-2.6"])
def test_the_weights_equal_paddles_after_ten_steps(environment, tmp_path):
    example = runpy.run_path(ROOT / "examples" / "train_embedding.py")
    np.savez(
        tmp_path / "given.npz", **{name: example[name] for name in ("ids", "targets", "start")}
    )
    python = Peer("", "paddle", environment).python
    subprocess.run([python, "-c", IN_PADDLE.format(**example)], cwd=tmp_path, check=True)
    assert (example["STEPS"], abs(example["weight"] - example["start"]).max() > 0.5) == (10, True)
    np.testing.assert_allclose(example["weight"], np.load(tmp_path / "trained.npy"), atol=1e-5)
