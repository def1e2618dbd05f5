// The offsets of a repetition, and the redactions that a message has or caused, do not apply to its new text.
MATCH (message:Item {uid: $uid})
FOREACH (edge IN [(message)-[edge:REPEATS]->() | edge] + [(message)<-[edge:REDACTS]-() | edge] | DELETE edge)
