"""People, places, objects, topics and organizations, and their aliases."""
