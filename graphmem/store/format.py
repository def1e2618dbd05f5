"""The number of the stored format that this release reads and writes."""

from graphmem.errors import IncompatibleStoreError

STORE_FORMAT = 3


def reject_newer_format(stored_format: int) -> None:
    if stored_format > STORE_FORMAT:
        raise IncompatibleStoreError(
            f"This store has format {stored_format}, and this release reads up to {STORE_FORMAT}. "
            "Nothing was changed. Upgrade graphmem."
        )
