"""Documents: the original, its text, summary, keywords and chunks."""
