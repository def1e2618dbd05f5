"""The memory tools that a chat model calls."""
