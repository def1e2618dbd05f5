"""Recall: parse the query, then retrieve, expand, rank and compile."""
