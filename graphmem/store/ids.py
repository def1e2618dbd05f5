"""Random ids and content digests."""

import hashlib
import json
import secrets
import string

_KEY_ALPHABET = string.ascii_lowercase + string.digits
_KEY_LENGTH = 8


def generate_uid() -> str:
    return secrets.token_hex(10)


def generate_key() -> str:
    """Return a key for a space or scope. It is short because it prefixes every term; a constraint keeps it unique."""
    return "".join(secrets.choice(_KEY_ALPHABET) for _ in range(_KEY_LENGTH))


def compute_digest(*parts: object) -> str:
    """Return a hash of `parts`. Digests are stored, so a change to this function is a change of format."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:24]
