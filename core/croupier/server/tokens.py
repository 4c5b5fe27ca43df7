"""The tokens with which remote bots and teams prove who they are."""

import hashlib
import secrets


def new_token() -> str:
    """Make a random token. At 128 bits it cannot be guessed, so it needs no slow password hash."""
    return secrets.token_hex(16)


def token_hash(token: str) -> str:
    """Return the form in which a token is stored."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()
