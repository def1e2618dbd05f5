"""Converts the spaces of a format 2 store or a version 1 archive to format 3. It loads no model."""
