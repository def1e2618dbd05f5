"""Facts: a subject, a predicate and a value, with every earlier version."""
