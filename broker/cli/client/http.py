"""The command line's way to a running broker.

Every POST carries an idempotency key, and the other methods need none, so a call whose answer is lost is
simply made again.
"""

import json
import os
import secrets
import ssl
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import httpx2

from broker.base.errors import BrokerError, InvalidRequest, NotFound, Overloaded, SetupError
from broker.base.names import printable, quoted
from broker.cli.exit_codes import OutcomeUnknown, Unreachable, in_options
from broker.net.addresses import is_loopback

Query = Mapping[str, Any]

RETRY_DELAYS = (0.2, 1.0, 3.0)
"""In seconds, before each further attempt."""
_MAX_PAGE = 1000
_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 45  # a stream speaks every 10 s, if only to keep alive
_YES = ("1", "true", "yes", "on")
_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


class _GatewayError(Exception):
    """Something in front of the broker answered in its place, and may have passed the request on."""


class Client:
    def __init__(self, url: str, token: str, *, pinned: Path | None = None) -> None:
        """`pinned` is the file of the very certificate that the broker shows."""
        self.url, self.token, self._pinned = url.rstrip("/"), token, pinned
        if not (token.isascii() and token.isprintable()):
            raise SetupError("BROKER_TOKEN holds characters that no token has.")
        address = _address(self.url)
        is_plain, is_nearby = address.scheme == "http", is_loopback(address.host)
        if is_plain and not is_nearby and os.environ.get("BROKER_ALLOW_HTTP", "").lower() not in _YES:
            raise SetupError(
                f"{self.url} is plain HTTP and exposes the token. Use https, or set BROKER_ALLOW_HTTP=true."
            )
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx2.Timeout(300, connect=_CONNECT_SECONDS),
            verify=False if is_plain else _trust(pinned),  # loading certificates takes longer than most calls
            trust_env=not is_nearby,  # no proxy sees that token, and none could reach this machine's loopback
            follow_redirects=False,
        )

    @classmethod
    def configured(cls) -> "Client":
        """From BROKER_URL and BROKER_TOKEN, or else from the data folder of a broker on this machine."""
        url = os.environ.get("BROKER_URL", "").strip().rstrip("/")
        token = os.environ.get("BROKER_TOKEN", "").strip()
        if url and token:
            return cls(url, token)

        from broker.config.settings import Settings

        settings = Settings.load()
        local = _left_by_server(settings.url_file) or f"{settings.scheme}://127.0.0.1:8080"
        url = url or local
        if not token and (settings.admin_token or settings.secret_file("admin_token").is_file()):
            token = settings.secret("admin_token")
        if not token or url != local:  # this machine's admin token is never sent to another broker
            raise SetupError(
                f"No token for {url}. Set BROKER_TOKEN, or start a broker here with: broker serve"
            )
        served = _left_by_server(settings.cert_path_file)
        return cls(url, token, pinned=Path(served) if served else settings.tls_cert)

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Query | None = None,
        key: str | None = None,
    ) -> Any:
        """The answer's JSON. A refusal is raised as the `BrokerError` of its code."""
        reply = self._send(method, path, body, query or {}, key)
        try:
            return reply.json()
        except ValueError:
            raise self._stranger(reply) from None

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, query=query)

    def text(self, path: str) -> str:
        return self._send("GET", path, None, {}, None).text

    def page(self, path: str, limit: int = 0, **query: Any) -> dict[str, Any]:
        """The first `limit` items of a list, or all for 0, as one page."""
        items: list[Any] = []
        while True:
            size = min(limit - len(items), _MAX_PAGE) if limit else _MAX_PAGE
            page = self.get(path, **query, limit=size)
            items += page["items"]
            if "next" not in page or len(items) == limit:
                return {**page, "items": items}
            query["cursor"] = page["next"]

    def get_once(self, path: str, seconds: float, **query: Any) -> Any:
        """A first page, with one short attempt."""
        request = self._http.build_request("GET", self.url + path, params=_given(query), timeout=seconds)
        try:
            return self._checked(self._http.send(request)).json()
        except (httpx2.HTTPError, _GatewayError, ValueError) as error:
            raise self._unreachable(error) from None

    def stream(self, path: str, **query: Any) -> Iterator[Any]:
        """Server-sent events until the stream ends. None stands for a sign of life that has no event."""
        timeout = httpx2.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS)
        accept = {"Accept": "text/event-stream"}
        try:
            with self._http.stream(
                "GET", self.url + path, params=_given(query), headers=accept, timeout=timeout
            ) as reply:
                if not reply.is_success:
                    reply.read()
                    self._checked(reply)
                # Split as bytes: as text, a line would also end at a U+2028 inside an event.
                rest = b""
                for chunk in reply.iter_bytes():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in filter(None, lines):
                        yield json.loads(line[5:]) if line.startswith(b"data:") else None
        except (httpx2.HTTPError, _GatewayError) as error:
            raise self._unreachable(error) from None

    def _send(self, method: str, path: str, body: object, query: Query, key: str | None) -> httpx2.Response:
        request = self._request(method, path, body, query, key)
        may_be_done = False
        for pause in (*RETRY_DELAYS, None):
            try:
                return self._checked(self._http.send(request))
            except NotFound as error:
                if may_be_done and method == "DELETE":
                    raise NotFound(f"{error} An attempt whose answer was lost may have removed it.") from None
                raise
            except Overloaded as error:
                cause: Exception = error
            except _NOT_SENT as error:
                if not may_be_done:
                    raise self._unreachable(error) from None
                cause = error
            except httpx2.ReadTimeout as error:  # minutes have gone by already
                cause, may_be_done = error, True
                break
            except (httpx2.HTTPError, _GatewayError) as error:
                cause, may_be_done = error, True
            if pause is not None:
                time.sleep(pause)
        if may_be_done and method != "GET":
            raise OutcomeUnknown(
                f"No answer from {self.url} ({_reason(cause)}), so this may or may not be done."
            )
        raise cause if isinstance(cause, Overloaded) else self._unreachable(cause)

    def _request(self, method: str, path: str, body: object, query: Query, key: str | None) -> httpx2.Request:
        if key is not None and not (key.isascii() and key.isprintable() and key == key.strip() != ""):
            raise InvalidRequest("--idempotency-key: must be 1 to 255 printable ASCII characters")
        headers = {"Idempotency-Key": key or new_key()} if method == "POST" else {}
        try:
            return self._http.build_request(
                method, self.url + path, json=body, params=_given(query) or None, headers=headers
            )
        except UnicodeEncodeError:
            raise InvalidRequest("An argument is not valid UTF-8.") from None

    def _checked(self, reply: httpx2.Response) -> httpx2.Response:
        if reply.is_success:
            return reply
        try:
            problem = reply.json()
        except ValueError:
            problem = None
        if isinstance(problem, dict) and {"code", "detail"} <= problem.keys():
            detail = printable(str(problem["detail"]))
            detail = in_options(detail) if problem["code"] == InvalidRequest.code else detail
            raise BrokerError.from_problem({**problem, "detail": detail})
        if reply.status_code in (502, 503, 504):
            raise _GatewayError(f"a gateway answered {reply.status_code}")
        raise self._stranger(reply)

    def _stranger(self, reply: httpx2.Response) -> Unreachable:
        return Unreachable(
            f"{self.url} answered {reply.status_code}, and not as a broker does. Check BROKER_URL."
        )

    def _unreachable(self, error: Exception) -> Unreachable:
        is_distrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        advice = (self._pinned or "BROKER_CA_CERT") if is_distrusted else "BROKER_URL"
        return Unreachable(f"Cannot reach the broker at {self.url}: {_reason(error)}. Check {advice}.")


def new_key() -> str:
    return secrets.token_hex(12)


def _left_by_server(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SetupError(f"Cannot read {file}: {error.strerror}. Set BROKER_URL and BROKER_TOKEN.") from None


def _trust(pinned: Path | None) -> ssl.SSLContext:
    file = pinned or os.environ.get("BROKER_CA_CERT")
    try:
        if pinned:
            # It is made out to the public name, and not to 127.0.0.1. So no name is checked, and therefore
            # the CAs that follow it in the file, which sign for others too, are not trusted.
            leaf = pinned.read_text("latin-1").partition(ssl.PEM_HEADER)[2].partition(ssl.PEM_FOOTER)[0]
            context = ssl.create_default_context(cadata=ssl.PEM_HEADER + leaf + ssl.PEM_FOOTER)
            context.check_hostname = False
        else:
            context = ssl.create_default_context(cafile=file) if file else httpx2.create_ssl_context()
    except (OSError, TypeError) as error:
        cause = error.strerror if isinstance(error, OSError) and not isinstance(error, ssl.SSLError) else None
        raise SetupError(
            f"Cannot trust {file or 'SSL_CERT_FILE'}: {cause or 'no PEM certificate'}."
        ) from None
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # what is trusted need not be a root
    return context


def _address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url)
    except (httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL()
    if address.userinfo:
        raise SetupError("BROKER_URL takes no user or password. Give the token as BROKER_TOKEN.")
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise SetupError(f"BROKER_URL is {quoted(url)}. Write http://HOST:PORT or https://HOST:PORT.")
    return address


def _given(query: Query) -> dict[str, Any]:
    return {name: value for name, value in query.items() if value is not None}


def _reason(error: Exception) -> str:
    text = str(error) or type(error).__name__
    return (text.partition("] ")[2] if text.startswith("[Errno") else text).rstrip(".")
