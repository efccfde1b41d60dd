"""One module an operator: its checks, its plan or its loop, and its record."""
