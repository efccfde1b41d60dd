"""The child process that holds a Python backend. It needs only Python 3.9 and NumPy."""
