"""The five papers' claims beside our measurements: the runs, their ledger and the report."""
