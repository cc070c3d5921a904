"""The command line's way to a running broker."""

import os
from typing import Any

import httpx

from broker.errors import BrokerError, SetupError
from broker.settings import Settings


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url.rstrip("/"), token
        if not (token.isascii() and token.isprintable()):
            raise SetupError("BROKER_TOKEN holds characters that no token has.")
        self._http = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=300)

    @classmethod
    def configured(cls) -> "Client":
        """From BROKER_URL and BROKER_TOKEN, or else from the data folder of a broker on this machine."""
        settings = Settings.load()
        local = (
            settings.url_file.read_text().strip() if settings.url_file.is_file() else "http://127.0.0.1:8080"
        )
        url = os.environ.get("BROKER_URL", "").strip().rstrip("/") or local
        if token := os.environ.get("BROKER_TOKEN", "").strip():
            return cls(url, token)
        # This machine's admin token is never sent to another broker.
        if url == local and (settings.admin_token or settings.secret_file("admin_token").is_file()):
            return cls(url, settings.secret("admin_token"))
        raise SetupError(f"No token for {url}. Set BROKER_TOKEN, or start a broker here with: broker serve")

    def call(self, method: str, path: str, body: object = None) -> Any:
        try:
            reply = self._http.request(method, self.url + path, json=body)
            document = reply.json()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SetupError(f"Cannot reach the broker at {self.url}: {error}. Check BROKER_URL.") from None
        except ValueError:
            document = None
        if reply.is_success and document is not None:
            return document
        if isinstance(document, dict) and {"code", "detail"} <= document.keys():
            raise BrokerError.from_problem(document)
        raise SetupError(
            f"{self.url} answered {reply.status_code}, and not as a broker does. Check BROKER_URL."
        )
