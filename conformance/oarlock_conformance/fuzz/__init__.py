"""`oarlock fuzz`: generated inputs, judged against the reference like any case."""
