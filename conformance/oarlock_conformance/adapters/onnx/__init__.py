"""ONNX Runtime as a backend, and behind paddle2onnx as a converter."""
