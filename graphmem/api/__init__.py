"""The public API: validates arguments and connects the packages below it."""
