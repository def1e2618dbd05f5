CREATE (scope:Scope) SET scope = $properties
