"""Loads the TLS certificate of `broker serve`, and reloads it when its files change."""

import logging
import ssl
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from broker.base.errors import SetupError

log = logging.getLogger(__name__)


def load(cert: Path, key: Path | None) -> ssl.SSLContext:
    """Load a certificate and its key. Without `key`, the key is in the certificate's file.

    The files are checked here first, because OpenSSL's own errors do not name the cause.
    """
    try:
        leaf = x509.load_pem_x509_certificates(_read(cert, "certificate"))[0]
    except ValueError:
        raise SetupError(f"{cert} holds no PEM certificate. Check --tls-cert.") from None
    key = key or cert
    try:
        private = load_pem_private_key(_read(key, "key"), password=None)
    except TypeError:
        raise SetupError(f"The TLS key {key} is encrypted. Decrypt it with: openssl pkey -in {key}") from None
    except (ValueError, UnsupportedAlgorithm):
        raise SetupError(f"{key} holds no PEM private key. Give the certificate's as --tls-key.") from None
    if private.public_key() != leaf.public_key():
        raise SetupError(f"The TLS key {key} does not belong to the first certificate in {cert}.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert, key, password="")  # never prompt for a password
    except OSError as error:
        raise SetupError(f"Cannot use the TLS certificate {cert}: {error.strerror}.") from None
    if leaf.not_valid_after_utc < datetime.now(UTC):  # the background jobs can still run
        log.warning("The TLS certificate %s expired on %s", cert, leaf.not_valid_after_utc.date())
    return context


def reloading_context(cert: Path, key: Path | None) -> ssl.SSLContext:
    """Return a context that serves each new connection the latest valid certificate and key in the files."""
    seen = _file_versions(cert, key)
    first = current = load(cert, key)

    def select_context(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        nonlocal seen, current
        if (found := _file_versions(cert, key)) != seen:
            seen = found
            try:
                current = load(cert, key)
            except SetupError as error:  # for example, only one of the two files has been replaced
                log.warning("Keeping the TLS certificate in use. %s", error)
        connection.context = current

    first.sni_callback = select_context  # OpenSSL calls it in every handshake, even without SNI
    return first


def _file_versions(cert: Path, key: Path | None) -> list[tuple[int, int, int]]:
    try:
        found = [path.stat() for path in (cert, key or cert)]
    except OSError:
        return []
    return [(file.st_ino, file.st_ctime_ns, file.st_size) for file in found]


def _read(path: Path, what: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SetupError(f"Cannot read the TLS {what} {path}: {error.strerror}.") from None
