UNWIND $labels AS label
WITH label WHERE EXISTS { MATCH (:$(label)) }
RETURN collect(label)
