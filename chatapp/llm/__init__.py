"""The only place that talks to a model; prices and the usage ledger."""
