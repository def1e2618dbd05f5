"""Changes a space's owner or time zone, and updates what was stored under the previous one."""

from graphmem.editing import queries
from graphmem.editing.entities import merge_entities, rename_entity
from graphmem.graph.entities.reader import find_entities
from graphmem.graph.facts.inputs import UNNAMED_USER
from graphmem.store.audience import compute_person_key
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.preparation import EMPTY_BATCH


def set_owner(transaction: WriteTransaction, owner: str) -> None:
    """The previous owner is the same person under a new name, unless both have spoken under their own names."""
    if owner == transaction.owner:
        return
    transaction = transaction.as_administrator()
    owner_key, previous_key = compute_person_key(transaction.space_key, owner), transaction.get_person_key(None)
    has_spoken = any(owner_key in (scope.audience.people or ()) for scope in transaction.all_scopes)
    is_same_person = transaction.owner is None or not has_spoken
    former_keys = [*transaction.options.get("former_owner_keys", ()), previous_key] if is_same_person else []
    transaction.save_options({"former_owner_keys": [key for key in former_keys if key != owner_key]}, {})
    transaction.set_space_properties({"owner": owner})

    previous_entities = find_entities(transaction, transaction.owner or UNNAMED_USER)
    if is_same_person and len(previous_entities) == 1:
        [previous] = previous_entities
        others = [entity for entity in find_entities(transaction, owner, "person") if entity.id != previous.id]
        if len(others) == 1:
            merge_entities(transaction, EMPTY_BATCH, previous, others[0])
        else:
            rename_entity(transaction, EMPTY_BATCH, previous, owner, "person")


def set_timezone(transaction: WriteTransaction, timezone_key: str) -> list[str]:
    """Return a note on what cannot follow the change, if anything."""
    if timezone_key == str(transaction.timezone):
        return []
    transaction.set_space_properties({"timezone": timezone_key})
    transaction.execute(queries.DELETE_DIARIES)
    counts = transaction.as_administrator().count_items()
    if not any(counts[kind] for kind in ("message", "log", "event", "fact")):
        return []
    return [
        (
            f"Times that were stored without a UTC offset were read in {transaction.timezone}, and keep that instant. "
            f"If they were meant in {timezone_key}, add them again."
        )
    ]
