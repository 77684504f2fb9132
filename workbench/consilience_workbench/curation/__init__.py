"""Judging candidates by hand, as both papers do: a worksheet out, labels back, and a table by method."""
