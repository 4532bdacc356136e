"""One chat completion, held to a JSON schema where the server can do that."""

import threading
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from atc_core.clients.openai_faults import Passing, Rejected
from atc_core.clients.openai_server import Server, retrying

# By address and model, as one server may have both kinds. Not on disk, since servers get upgraded.
_without_schemas: set[tuple[str, str]] = set()


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    refused: bool
    cut_off: bool
    prompt_tokens: int
    reply_tokens: int


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def complete(
    server: Server, model: str, prompt: str, schema: dict[str, Any], cancel: threading.Event
) -> Completion:
    # No temperature, seed or token limit: reasoning models and some servers reject each of them.
    plain = {"model": model, "messages": [{"role": "user", "content": prompt}]}
    strict = {"type": "json_schema", "json_schema": {"name": "labels", "strict": True, "schema": schema}}
    rejected = False

    def request() -> _Response:
        nonlocal rejected
        if rejected or (server.address, model) in _without_schemas:
            response = server.request("/chat/completions", _Response, plain)
            # Only success without the schema shows that the schema was the trouble.
            _without_schemas.add((server.address, model))
            return response
        try:
            return server.request("/chat/completions", _Response, plain | {"response_format": strict})
        except Rejected as fault:
            rejected = True
            raise Passing(str(fault), wait=0) from None

    response = retrying(request, cancel)
    choice, usage = response.choices[0], response.usage or _Usage()
    content = choice.message.content
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    return Completion(
        text=server.without_secrets(choice.message.refusal or content or ""),
        refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
        cut_off=choice.finish_reason == "length",
        prompt_tokens=usage.prompt_tokens or 0,
        reply_tokens=usage.completion_tokens or 0,
    )
