"""Turning users' files into graphs and lists of pairs."""
