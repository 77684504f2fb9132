"""Measuring a model on pairs that it never saw."""
