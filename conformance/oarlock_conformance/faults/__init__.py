"""From failing cases to faults: grouped, ranked, tried again and compared."""
