"""Connects inference to the store: models run first, then one transaction."""
