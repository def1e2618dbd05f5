"""Scores retrieved candidates. No I/O."""
