"""The gradients have the calls of their forward operators."""

HAS_FLOAT8 = {"reshape_grad": True}
