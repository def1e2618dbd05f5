"""Writes that span node types: edit, merge, delete and erase."""
