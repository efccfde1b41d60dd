"""Paddle as a backend, on the CPU or on a device, and Paddle Inference as a converter."""
