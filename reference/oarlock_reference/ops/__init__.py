"""One module an operator. Each ends with its record, `OPERATOR`."""
