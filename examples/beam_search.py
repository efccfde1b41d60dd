"""Beam search over a bigram model. Only ids and parents are kept; gather_tree gives the paths."""

import numpy as np

import oarlock

TEXT = """the crew rows the boat . the boat leaves the dock at dawn . the oar turns in the lock .
the crew lifts the oar . a wave lifts the boat . the cox calls the stroke . a gull leaves the dock .
the crew rows at dawn . the boat turns in a wave . a gull calls at dawn ."""
PROMPTS, WIDTH, STEPS = ["crew", "a"], 3, 7

words, tokens = np.unique(TEXT.split(), return_inverse=True)
counts = np.full((len(words), len(words)), 0.01)
np.add.at(counts, (tokens[:-1], tokens[1:]), 1)
log_probs = np.log(counts / counts.sum(1, keepdims=True))

last = oarlock.expand_v2(np.searchsorted(words, PROMPTS)[:, None], [-1, WIDTH])
scores = np.where(np.arange(WIDTH) == 0, 0, -np.inf)  # the beams start alike, so one is enough
ids, parents = [], []
carried = np.empty((len(PROMPTS), WIDTH, 0), np.int64)  # every hypothesis in full, to compare
for _ in range(STEPS):
    candidates = (scores[..., None] + log_probs[last]).reshape(len(PROMPTS), -1)
    best = np.argsort(-candidates, 1, kind="stable")[:, :WIDTH]
    scores = np.take_along_axis(candidates, best, 1)
    parent, last = np.divmod(best, len(words))
    ids.append(last)
    parents.append(parent)
    carried = np.dstack([np.take_along_axis(carried, parent[..., None], 1), last])

paths = oarlock.gather_tree(ids, parents).transpose(1, 2, 0)
for prompt, beams in zip(PROMPTS, paths):
    for path in beams:
        print(prompt, *words[path])
print("equal to the hypotheses carried in full:", np.array_equal(paths, carried))
