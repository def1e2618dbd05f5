// Newest first, so that an interrupted delete leaves a contiguous prefix of the timeline.
MATCH (item:Item) USING INDEX item:Item(position)
WHERE coalesce($position, $timeline + '/') < item.position < $timeline + '0'
ORDER BY item.position DESC LIMIT $limit
RETURN collect(item.uid)
