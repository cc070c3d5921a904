"""Encrypts the secrets that the database must keep: peers' tokens, service passwords, credentials."""

import base64
import hashlib

from cryptography.fernet import Fernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


class Cipher:
    def __init__(self, secret_key: str) -> None:
        keys = HKDF(SHA256(), length=64, salt=None, info=b"broker vault").derive(secret_key.encode())
        self._fernet = Fernet(base64.urlsafe_b64encode(keys[:32]))
        self._signing_key = keys[32:]

    def encrypt(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode()

    def decrypt(self, sealed: str) -> str:
        return self._fernet.decrypt(sealed).decode()

    def fingerprint(self, data: bytes) -> str:
        """Return a keyed hash, from which a password in the data cannot be guessed."""
        return hashlib.blake2b(data, key=self._signing_key, digest_size=16).hexdigest()
