"""Messages and their sessions."""
