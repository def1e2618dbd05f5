"""Neo4j access: the connection, the schema, and the statements that every kind of item shares."""
