"""Events on each agent's timeline, and their diaries."""
