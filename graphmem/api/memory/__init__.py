"""The blocking API: `Memory`, `Space` and their stores."""
