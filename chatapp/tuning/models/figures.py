"""The dashboard's running totals."""
