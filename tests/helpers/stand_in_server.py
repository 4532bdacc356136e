"""A scriptable OpenAI-compatible server on 127.0.0.1, for tests and benchmarks.

with StandInServer(latency=0.1) as server:
    server.script = [Reply.error(429), Reply.chat("AC1: Claim")]  # Then it behaves again.
    ...  # Use server.url, and look at server.requests.
"""

import hashlib
import json
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class Request:
    """Header names are in lower case."""

    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def prompt(self) -> str:
        return str(self.body["messages"][0]["content"])

    @property
    def asked(self) -> list[str]:
        """The components to label, by the schema or else by the prompt's last line."""
        if "response_format" in self.body:
            return list(self.body["response_format"]["json_schema"]["schema"]["required"])
        numbers = [int(number) for number in re.findall(r"AC(\d+)", self.prompt.splitlines()[-1])]
        return [f"AC{number}" for number in range(min(numbers), max(numbers) + 1)]


@dataclass(frozen=True)
class Reply:
    """A string body is sent as it is, any other as JSON. `delay` adds to the server's latency."""

    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0

    @classmethod
    def chat(
        cls, content: Any, finish_reason: str = "stop", refusal: str | None = None, prompt_tokens: int = 0
    ) -> Self:
        message = {"role": "assistant", "content": content, "refusal": refusal}
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(content or "") // 4}
        choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
        return cls({"object": "chat.completion", "choices": choices, "usage": usage})

    @classmethod
    def error(cls, status: int, message: str = "Failed.", code: str = "", retry_after: str = "") -> Self:
        headers = {"Retry-After": retry_after} if retry_after else {}
        return cls({"error": {"message": message, "code": code}}, status, headers)


class StandInServer:
    """A request gets the next reply in `script`, else what `respond` returns, else a good answer."""

    def __init__(
        self,
        latency: float = 0,
        label: Callable[[str, Request], str] = lambda name, request: "Premise",
        respond: Callable[[Request], Reply | None] = lambda request: None,
        models: tuple[str, ...] = ("stand-in",),
    ) -> None:
        self.latency = latency
        self.label = label
        self.respond = respond
        self.models = models
        self.script: list[Reply] = []
        self.requests: list[Request] = []
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._http = _Listener(self)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()

    def good_reply(self, request: Request) -> Reply:
        if request.path == "/v1/models":
            return Reply({"data": [{"id": name, "object": "model"} for name in self.models]})
        if request.path == "/v1/embeddings":
            vectors = map(embedding_of, request.body["input"])
            return Reply({"data": [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]})
        if request.path != "/v1/chat/completions":
            return Reply("Not found", 404)
        if request.body["model"] not in self.models:
            return Reply.error(404, "The model does not exist.", "model_not_found")
        labels = {name: self.label(name, request) for name in request.asked}
        return Reply.chat(json.dumps(labels), prompt_tokens=len(request.prompt) // 4)

    def serve(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            scripted = self.script.pop(0) if self.script else None
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        reply = scripted or self.respond(request) or self.good_reply(request)
        self._closed.wait(self.latency + reply.delay)
        with self._lock:
            self._at_once -= 1
        return reply


def embedding_of(text: str) -> list[float]:
    return [byte / 128 - 1 for byte in hashlib.sha256(text.encode()).digest()[:8]]


class _Handler(BaseHTTPRequestHandler):
    server: _Listener

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.stand_in.serve(Request(self.path, headers, json.loads(sent or "{}")))
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        kind = "text/html" if is_text else "application/json"
        # A client that timed out or was cancelled has gone.
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": kind,
                "Content-Length": len(content),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_: Any) -> None:
        pass


class _Listener(ThreadingHTTPServer):
    # With the default of 5, a burst of connections waits a second for TCP to try again.
    request_queue_size = 128

    def __init__(self, stand_in: StandInServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.stand_in = stand_in
