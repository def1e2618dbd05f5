"""Fills the server's plan cache with the queries of a chat turn, which take seconds to plan the first time."""

from collections.abc import Callable
from contextlib import suppress
from typing import override

from graphmem.api.memory.space import Space
from graphmem.store.cypher import Transaction
from graphmem.store.ids import generate_uid
from graphmem.store.spaces import DEFAULT_AGENT
from graphmem.transactions.engine import Engine

_TIMEOUT_SECONDS = 300


class _RollbackError(Exception):
    pass


class _SingleTransactionEngine(Engine):
    """Shares the resources of `engine`, and runs every transaction function in `transaction`."""

    def __init__(self, engine: Engine, transaction: Transaction) -> None:
        vars(self).update(vars(engine))
        self._transaction = transaction

    @override
    def run_transaction[T](
        self,
        transaction_function: Callable[[Transaction], T],
        timeout: float | None = None,
        *,
        write: bool = False,
        allow_planning: bool = False,
    ) -> T:
        return transaction_function(self._transaction)


def warm_query_cache(engine: Engine) -> None:
    """Run a chat turn in a temporary space, and roll it back."""

    def run_recalls(space: Space) -> None:
        for query in ("Did I meet Bo today?", "Who was late?"):
            space.recall(query)

    def run_turn_and_roll_back(transaction: Transaction) -> None:
        space = Space(_SingleTransactionEngine(engine, transaction), generate_uid(), DEFAULT_AGENT)
        for content in ("I met Bo in Oslo.", "Bo was late."):
            [message] = space.add({"role": "user", "name": "Ada", "content": content})
        run_recalls(space)  # a query has a different plan once its list parameters are not empty
        space.events.record("Met Bo.", people=["Bo"], sources=[message])
        space.facts.set("Bo", "lives in", "Oslo")
        run_recalls(space)
        raise _RollbackError

    with suppress(_RollbackError):
        engine.run_transaction(run_turn_and_roll_back, _TIMEOUT_SECONDS, write=True)
