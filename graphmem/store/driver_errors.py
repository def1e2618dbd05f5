"""Translates the Neo4j driver's exceptions into graphmem's."""

from typing import TypeGuard

from neo4j import exceptions

from graphmem.errors import AuthenticationError, GraphmemError, InputError, UnavailableError
from graphmem.store.address import ServerAddress
from graphmem.store.cypher import InconsistentReadError

_DISK_FAILURE_CODES = ("TransactionLogError", "TransactionCommitFailed", "TransactionStartFailed")
# A query reports these when another transaction deletes a node or relationship that it is reading.
_CONCURRENT_DELETE_CODES = ("Statement.EntityNotFound", "Statement.ExecutionFailed")
# A server that is shutting down reports these for the transactions that it refuses or rolls back.
_SHUTDOWN_CODES = ("General.DatabaseUnavailable", "Transaction.Terminated", "Transaction.LockClientStopped")


class UnreachableError(UnavailableError):
    """The connection failed before a commit, so the transaction can be retried."""


def is_driver_error(error: BaseException | None) -> TypeGuard[Exception]:
    """Return whether `error`, which a call of the driver raised, is a failure of the server or of the connection."""
    is_socket_error = isinstance(error, OSError) and not isinstance(error, GraphmemError)
    return is_socket_error or type(error).__module__.startswith("neo4j")


def translate_driver_error(error: Exception, address: ServerAddress) -> GraphmemError:
    """Return the error to raise. Its message omits the server's, which can quote stored text."""
    server = f"Neo4j at {address.uri}"
    code = getattr(error, "code", None) or ""
    short_code = code.rpartition(".")[2]
    if ".Security." in code:
        return AuthenticationError(
            f"{server} refused the user {address.user!r} or its password ({short_code}). "
            "Check GRAPHMEM_USER and GRAPHMEM_PASSWORD."
        )
    if code.endswith("DatabaseNotFound"):
        return InputError(f"{server} has no database {address.database!r}. Check GRAPHMEM_DATABASE.")
    if isinstance(error, exceptions.IncompleteCommit):
        return UnavailableError(f"{server} disconnected during a commit. Repeat the call with its ids or key.")
    if code.endswith(_DISK_FAILURE_CODES):
        return UnavailableError(
            f"{server} cannot write ({short_code}). Check that its disk has free space, and restart it; "
            "for the managed server, run `graphmem down`."
        )
    if code.endswith(_SHUTDOWN_CODES):
        return UnreachableError(f"{server} ended the transaction ({short_code}). Check that it is running.")
    if code.endswith(_CONCURRENT_DELETE_CODES):
        return InconsistentReadError(f"{server} failed with {code}")
    if isinstance(error, exceptions.Neo4jError):
        error_type = UnavailableError if isinstance(error, exceptions.TransientError) else GraphmemError
        return error_type(f"{server} failed with {code}. Run `graphmem doctor`, and see the server's log.")
    message = str(error).strip()
    cause = message.splitlines()[-1][:200] if message else type(error).__name__
    return UnreachableError(f"Cannot reach {server}: {cause}. Check that it is running, and its Bolt address.")
