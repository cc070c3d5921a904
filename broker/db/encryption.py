"""Encrypts the secrets that the database must keep: peers' tokens, service passwords, credentials."""

import base64
import hashlib
import re

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

SEALED_PREFIX = "gAAAAA"
"""How every encrypted value starts: with Fernet's version, and the high bytes of its timestamp."""

_SEALED = re.compile(rf"{SEALED_PREFIX}[-\w]+=*", re.ASCII)


class Cipher:
    """A fingerprint cannot be computed again without its data, so its key outlives a rotation.

    That key is derived from the database's first secret key. From the first rotation on, the database stores
    it encrypted, and it is passed here as `sealed_fingerprint_key`.
    """

    def __init__(self, secret_key: str, sealed_fingerprint_key: str | None = None) -> None:
        keys = HKDF(SHA256(), length=64, salt=None, info=b"broker vault").derive(secret_key.encode())
        self._fernet = Fernet(base64.urlsafe_b64encode(keys[:32]))
        self.key_check = _keyed_hash(keys[32:], b"key-check")
        """Identifies the secret key without revealing it."""
        self._fingerprint_key = (
            bytes.fromhex(self.decrypt(sealed_fingerprint_key)) if sealed_fingerprint_key else keys[32:]
        )

    def encrypt(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode()

    def decrypt(self, sealed: str) -> str:
        return self._fernet.decrypt(sealed).decode()

    def fingerprint(self, data: bytes) -> str:
        """Return a keyed hash, from which a password in the data cannot be guessed."""
        return _keyed_hash(self._fingerprint_key, data)

    def seal_fingerprint_key(self, successor: "Cipher") -> str:
        return successor.encrypt(self._fingerprint_key.hex())

    def reencrypt(self, text: str, successor: "Cipher") -> str:
        """Return the text, with every part that this cipher has encrypted now encrypted by `successor`."""

        def replace(found: re.Match[str]) -> str:
            try:
                return successor.encrypt(self.decrypt(found[0]))
            except InvalidToken:  # it only looks like one of ours
                return found[0]

        return _SEALED.sub(replace, text)


def _keyed_hash(key: bytes, data: bytes) -> str:
    return hashlib.blake2b(data, key=key, digest_size=16).hexdigest()
