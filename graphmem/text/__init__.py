"""Model-free text processing: terms, dates, sentences and tokens."""
