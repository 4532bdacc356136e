"""What can go wrong with a server: what to tell the user, and whether another try can help."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from atc_core.support import AtcError

LONGEST_WAIT = 30.0

_QUOTA = re.compile(r"insufficient.(quota|credit|balance|funds)|current quota|billing_|credit balance", re.I)
_BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api key not valid", re.I)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid|no such) model|model.{0,80}not (found|exist)", re.I)
_TOO_LONG = re.compile(r"context.(length|size|window)|maximum model length|(prompt|input) is too long", re.I)
_CONTEXT = re.compile(
    r"(?:n_ctx|context (?:length|size|window)|model length|limit of)\D{0,12}(\d{3,9})", re.I
)
_NEEDED = re.compile(r"(?:n_prompt_tokens|resulted in|requested|request has)\D{0,10}(\d{3,9})", re.I)
_SCHEMA = re.compile(r"response.format|schema|grammar|structured output", re.I)


class Fault(AtcError):
    """A failed request. It is `lasting` if every other prompt would fail in the same way."""

    def __init__(self, message: str, lasting: bool = True) -> None:
        super().__init__(message)
        self.lasting = lasting


class Passing(Fault):
    """A fault that is worth another try, after `wait` seconds if the server named them."""

    def __init__(self, message: str, lasting: bool = False, wait: float | None = None) -> None:
        super().__init__(message, lasting)
        self.wait = wait


class Rejected(Fault):
    """The server refused something in the request, which may be its JSON schema."""


class TooLong(Fault):
    """The prompt overflows the context. A token count is 0 where the server did not give it."""

    def __init__(self, context: int, needed: int) -> None:
        super().__init__("The text is too long for this model. Choose one with a longer context.", False)
        self.context = context
        self.needed = needed


def diagnose(status: int, body: str, quote: str, retry_after: str, host: str) -> Fault:
    """The Fault for an error response, by its status and the words of `body`. Only `quote` is shown."""
    said = f" It said: “{quote}”" if quote else ""
    if status == 401 or _BAD_KEY.search(body):
        # Not quoted, since servers repeat parts of the key here.
        return Fault(f"{host} did not accept the API key. Check that it is complete and for this server.")
    if status == 402 or _QUOTA.search(body):
        return Fault(f"Your quota at {host} is used up. Add credit to the account, or choose another model.")
    if status == 429:
        wait = _seconds(retry_after)
        if wait is not None and wait > LONGEST_WAIT:
            return Fault(f"{host} limits the rate of requests. Wait {wait:.0f} seconds, then run again.")
        return Passing(
            f"{host} limits the rate of requests. Wait a minute, then run again.{said}", True, wait
        )
    if status == 413 or _TOO_LONG.search(body):
        return TooLong(_number(_CONTEXT, body), _number(_NEEDED, body))
    if _NO_MODEL.search(body):
        return Fault(f"{host} does not have this model. Check its name, or choose one that it lists.{said}")
    if status == 403:
        return Fault(f"{host} denied access. Check that your API key may use this model.{said}")
    if status in (404, 405) or 300 <= status < 400:
        return Fault(f"{host} found nothing. Check the model's name, and the address: most end in /v1.{said}")
    if "content_filter" in body:
        return Fault(
            f"The content filter of {host} blocked the text. Choose another model, or label by hand."
        )
    if status in (400, 422) or _SCHEMA.search(body):
        return Rejected(f"{host} rejected the request. Check that the model is made for this use.{said}")
    message = f"{host} failed with error {status}. Run again later.{said}"
    if status in (200, 408, 409) or status >= 500:
        return Passing(message, wait=min(_seconds(retry_after) or 0, LONGEST_WAIT) or None)
    return Fault(message)


def _number(pattern: re.Pattern[str], body: str) -> int:
    return int(found[1]) if (found := pattern.search(body)) else 0


def _seconds(retry_after: str) -> float | None:
    """The wait that a Retry-After header gives, as seconds or as a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
