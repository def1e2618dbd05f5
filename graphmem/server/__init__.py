"""The managed Neo4j server, which is downloaded on first use and runs in the home directory."""
