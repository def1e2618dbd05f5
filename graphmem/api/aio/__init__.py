"""The async API: the blocking methods, run on thread pools."""
