"""Exports spaces to archives, and restores them."""
