// The events closest in meaning to the latest one, or to one that you choose
MATCH (space:Space) WHERE space.name STARTS WITH ''
MATCH (event:Event {space: space.key, state: 'active'}) WHERE event.text CONTAINS ''
WITH event ORDER BY event.at DESC LIMIT 1
MATCH (store:Store), (other:Event {space: event.space, scope: event.scope, state: 'active'}) WHERE other <> event
WITH event, other, 'embedding_' + store.slot AS slot WHERE other[slot] IS NOT NULL
RETURN event.text AS event, other.text AS similar,
  round(2 * vector.similarity.cosine(event[slot], other[slot]) - 1, 2) AS cosine
ORDER BY cosine DESC LIMIT 10
