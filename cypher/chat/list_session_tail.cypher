MATCH (message:Item) USING INDEX message:Item(position)
WHERE coalesce($after, $timeline + '/') < message.position < coalesce($before, $timeline + '0')
ORDER BY message.position DESC LIMIT $limit
RETURN message.uid AS uid, message.position AS position, message.tokens AS tokens, message.kind AS kind,
  message.size - size(coalesce(message.original_text, message.text)) AS media_chars, message.redactions AS redactions
