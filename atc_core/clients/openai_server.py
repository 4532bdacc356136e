"""An OpenAI-compatible server: its address, which key it may see, and requests with bounded retries."""

import json
import os
import random
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from atc_core.clients.openai_faults import Fault, Passing, diagnose
from atc_core.support import AtcError, Cancelled

if TYPE_CHECKING:
    import openai

OPENAI = "https://api.openai.com/v1"
# The SDK insists on a key, though local servers need none.
PLACEHOLDER_KEY = "no-key"
MAX_REQUESTS = 3
FIRST_PAUSE = 0.5
# A local model may work through all rounds in turn before it answers the last.
CHAT_TIMEOUT = 300.0
LIST_TIMEOUT = 10.0
CONNECT_TIMEOUT = 5.0
EMBEDDING_BATCH = 64


def address_of(server: str) -> str:
    """The typed address, else the environment's, else OpenAI's."""
    address = (server.strip() or os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI).rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in address:
            return address
    # Not quoted: it may be a key pasted into the wrong field.
    what = "The server's address" if server.strip() else "OPENAI_BASE_URL"
    raise AtcError(f"{what} is not a web address. Write it like http://localhost:11434/v1.")


class Server:
    """A connection that threads may share. The SDK is imported with the first request."""

    def __init__(self, server: str, api_key: str) -> None:
        self.address = address_of(server)
        self.host = urlsplit(self.address).netloc.rpartition("@")[2]
        self._typed = bool(server.strip())
        self._key = api_key.strip() or ("" if self._typed else os.environ.get("OPENAI_API_KEY", "").strip())
        self._client: openai.OpenAI | None = None
        self._lock = threading.Lock()

    def client(self) -> openai.OpenAI:
        if not self._key and self.host == urlsplit(OPENAI).netloc:
            how = "Enter one" if self._typed else "Enter one or set OPENAI_API_KEY"
            raise Fault(f"OpenAI needs an API key. {how}, or choose another model.")
        if not re.fullmatch(r"[ -~]*", self._key):
            raise Fault("The API key holds a character that no key has. Copy it again.")
        with self._lock:
            self._client = self._client or self._connect()
            return self._client

    def _connect(self) -> openai.OpenAI:
        import openai

        try:
            client = openai.OpenAI(base_url=self.address, api_key=self._key or PLACEHOLDER_KEY, max_retries=0)
        except Exception as error:  # The HTTP library has no common class for these.
            raise Fault(f"Cannot use {self.host}. Check the address, and your proxy settings.") from error
        if self._typed:
            # The SDK takes these from the environment, and has no switch to stop it.
            client.organization = client.project = client.admin_api_key = None
            client._custom_headers = {}
        return client

    def request[Shape: BaseModel](
        self, path: str, shape: type[Shape], body: dict[str, Any] | None = None
    ) -> Shape:
        """Exactly one request, a POST if it has a body. Anything but an answer of that shape is a Fault."""
        client = self.client()
        import openai

        timeout = openai.Timeout(CHAT_TIMEOUT if body else LIST_TIMEOUT, connect=CONNECT_TIMEOUT)
        # A redirect would carry the text, and some of the headers, to an address that nobody chose.
        options: openai.RequestOptions = {"timeout": timeout, "follow_redirects": False}
        try:
            if body:
                text = client.post(path, cast_to=str, body=body, options=options)
            else:
                text = client.get(path, cast_to=str, options=options)
        # The SDK's errors repeat the server's words, perhaps with the key, so none is kept as a cause.
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after", "")
            raise self._diagnose(error.status_code, error.response.text, retry_after) from None
        except openai.APITimeoutError:
            raise Fault(f"{self.host} did not answer in time. Check that it works, then run again.") from None
        except openai.APIError, UnicodeError:
            message = (
                f"Cannot reach {self.host}. Check the address, your connection and that the server runs."
            )
            raise Passing(message, lasting=True) from None
        with suppress(ValidationError):
            return shape.model_validate_json(text)
        if re.match(r'\s*\{\s*"error"\s*:', text):
            raise self._diagnose(200, text, "")
        raise Passing(
            f"{self.host} sent something other than an answer. Check the address (most end in /v1), "
            f"then run again. It sent: “{self._quote(text)}”"
        )

    def without_secrets(self, text: str) -> str:
        headers = re.findall(r":.*?(\S{8,})\s*$", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.MULTILINE)
        for secret in filter(None, (self._key, urlsplit(self.address).password, *headers)):
            # A dummy key such as “1” must not be cut out of “AC1”.
            pattern = re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            text = re.sub(pattern, "[key]", text)
        return text

    def _diagnose(self, status: int, body: str, retry_after: str) -> Fault:
        return diagnose(status, body, self._quote(body), retry_after, self.host)

    def _quote(self, body: str) -> str:
        said: Any = body
        with suppress(ValueError, RecursionError):
            said = json.loads(body)
        for field in ("error", "detail", "message"):
            said = said.get(field, said) if isinstance(said, dict) else said
        return " ".join(self.without_secrets(str(said)).split())[:200].encode(errors="replace").decode()


def retrying[T](request: Callable[[], T], cancel: threading.Event | None = None) -> T:
    """Retries passing faults. The SDK's own retries cannot be cancelled, and repeat a spent quota."""
    cancel = cancel or threading.Event()
    for attempt in range(MAX_REQUESTS - 1):
        try:
            return request()
        except Passing as fault:
            # Rounds that failed together should not all return together.
            pause = FIRST_PAUSE * 2**attempt * random.uniform(0.75, 1.25)
            if cancel.wait(pause if fault.wait is None else fault.wait):
                raise Cancelled from None
    return request()


class _Listed(BaseModel):
    id: str


class _Listing(BaseModel):
    # Ollama sends null until it has a model.
    data: list[_Listed] | None


class _Embedding(BaseModel):
    index: int = 0
    embedding: list[float]


class _Embeddings(BaseModel):
    data: list[_Embedding]


def list_models(server: str, api_key: str) -> list[str]:
    connection = Server(server, api_key)
    listing = retrying(lambda: connection.request("/models", _Listing))
    return sorted({connection.without_secrets(model.id) for model in listing.data or ()})


def embed_texts(texts: Sequence[str], model: str, server: str, api_key: str) -> list[list[float]]:
    connection = Server(server, api_key)

    def embed(batch: Sequence[str]) -> list[list[float]]:
        # OpenAI rejects an empty string.
        body = {"model": model, "input": [text or " " for text in batch], "encoding_format": "float"}
        found = retrying(lambda: connection.request("/embeddings", _Embeddings, body)).data
        if len(found) != len(batch) or len({len(item.embedding) for item in found}) != 1:
            raise Fault(f"{connection.host} did not send one embedding for each text. Choose another model.")
        return [item.embedding for item in sorted(found, key=lambda item: item.index)]

    starts = range(0, len(texts), EMBEDDING_BATCH)
    return [vector for start in starts for vector in embed(texts[start : start + EMBEDDING_BATCH])]
