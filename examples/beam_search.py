"""Beam search over a bigram model, for sentences that end at different steps.

Only ids and parents are kept, and gather_tree_with_end gives the paths.
"""

import numpy as np

import oarlock

TEXT = """the crew rows the boat . the boat leaves the dock at dawn . the oar turns in the lock .
the crew lifts the oar . a wave lifts the boat . the cox calls the stroke . a gull leaves the dock .
the crew rows at dawn . the boat turns in a wave . a gull calls at dawn ."""
PROMPTS, WIDTH, STEPS = ["crew", "a", "dock"], 3, 8

words, tokens = np.unique(TEXT.split(), return_inverse=True)
end = np.searchsorted(words, ".")
counts = np.full((len(words), len(words)), 0.01)
np.add.at(counts, (tokens[:-1], tokens[1:]), 1)
log_probs = np.log(counts / counts.sum(1, keepdims=True))
log_probs[end] = np.where(np.arange(len(words)) == end, 0, -np.inf)  # an ended beam keeps its score

last = oarlock.expand_v2(np.searchsorted(words, PROMPTS)[:, None], [-1, WIDTH])
scores = np.tile([0] + [-np.inf] * (WIDTH - 1), (len(PROMPTS), 1))  # the beams start alike
ids, parents = np.zeros((2, STEPS, len(PROMPTS), WIDTH), np.int64)
lengths = np.zeros(len(PROMPTS), np.int64)
carried = np.full((len(PROMPTS), WIDTH, STEPS), end)  # every hypothesis in full, to compare
for step in range(STEPS):
    live = np.flatnonzero((last != end).any(1))  # a sentence leaves once all its beams have ended
    candidates = (scores[live, :, None] + log_probs[last[live]]).reshape(-1, WIDTH * len(words))
    best = np.argsort(-candidates, 1, kind="stable")[:, :WIDTH]
    scores[live] = np.take_along_axis(candidates, best, 1)
    parent, last[live] = np.divmod(best, len(words))
    ids[step, live], parents[step, live], lengths[live] = last[live], parent, step + 1
    carried[live] = carried[live[:, None], parent]
    carried[live, :, step] = last[live]

paths = oarlock.gather_tree_with_end(ids, parents, lengths, end).transpose(1, 2, 0)
for prompt, beams in zip(PROMPTS, paths):
    for path in beams:
        print(prompt, *words[path[path != end]])
print("steps taken:", lengths)
print("equal to the hypotheses carried in full:", np.array_equal(paths, carried))
