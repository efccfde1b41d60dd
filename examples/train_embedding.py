"""Trains an embedding table: each bag of ids learns to add up to its target.

The rows are looked up, pooled and given their gradient by Oarlock's kernels alone.
"""

import numpy as np

import oarlock

ROWS, WIDTH, PADDING, RATE, STEPS = 500, 8, 0, 0.5, 10

random = np.random.default_rng(0)
ids = np.minimum(random.zipf(1.3, (64, 6)) - 1, ROWS - 1)  # a few ids are frequent, as words are
targets = random.normal(size=(len(ids), WIDTH)).astype(np.float32)
start = random.normal(size=(ROWS, WIDTH)).astype(np.float32)

bags = oarlock.LoDTensor.from_lengths(ids.ravel(), [ids.shape[1]] * len(ids))
weight, losses = start, []
for _ in range(STEPS):
    error = oarlock.fused_embedding_seq_pool(bags, weight, PADDING) - targets
    losses.append(np.mean(error**2))
    # Every id of a bag gets the gradient of the bag's sum.
    rows_grad = oarlock.expand_v2(2 * error[:, None] / error.size, [*ids.shape, WIDTH])
    weight = weight - RATE * oarlock.embedding_grad(ids, weight, rows_grad, PADDING)

print(f"the loss fell from {losses[0]:.3f} to {losses[-1]:.3f} in {STEPS} steps")
