MATCH (document:Document {state: 'ready'})
SET document.unsummarised = true
