"""What a case is, the table format, and editions."""
