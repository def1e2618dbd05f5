"""What a chat model consumes: tools, and a history compacted to its context window."""
