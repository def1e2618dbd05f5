"""Recall's database reads: index searches, expansion and fact versions."""
