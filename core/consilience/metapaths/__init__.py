"""Metapaths: listing them, counting their paths exactly and finding their best instances."""
