"""One question to a server with OpenAI's Chat Completions API, and what can go wrong with it."""

import json
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from slotwise.errors import SlotwiseError, needs_extra
from slotwise.teaching.questions import Json, Question

KEY = "SLOTWISE_LLM_API_KEY"
_OPENAI = "https://api.openai.com/v1"
_NO_KEY = "no key"  # the client insists on one


class Unanswered(SlotwiseError):
    """One question got no usable answer. In an outage that is no fault of the question."""

    def __init__(self, reason: str, detail: str = "", is_outage: bool = False) -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason, self.is_outage = reason, is_outage


@dataclass
class Tokens:
    """What the server has counted."""

    prompt: int = 0
    completion: int = 0


class Client:
    """Safe to share between threads. Its errors hold neither the key nor more than the host."""

    def __init__(
        self, model: str, base_url: str | None, api_key: str | None, options: Mapping[str, Any]
    ) -> None:
        with needs_extra("llm", "Asking an LLM"):
            import openai

        url = base_url or _default_url()
        self.model, self.options, self.host = model, dict(options), _host(url)
        self.tokens = Tokens()
        self._key = _key_for(url, api_key)
        key = self._key or _NO_KEY
        self._openai = openai.OpenAI(base_url=url, api_key=key, default_headers=_headers(url, key))
        self._takes_temperature = True
        self._counting = threading.Lock()

    def ask(self, question: Question, timeout: float, retries: int) -> Json:
        """The answer. Any `SlotwiseError` but `Unanswered` means that no question will have one."""
        completion = self._completion(question, timeout, retries)
        try:
            reply = json.loads(completion)
            self._count(reply.get("usage") or {})
            answer = _answer_in(reply["choices"][0])
        except Unanswered:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Unanswered("broken JSON") from None
        if not question.is_answered_by(answer):
            raise Unanswered("not in the shape asked for")
        return answer

    def _completion(self, question: Question, timeout: float, retries: int) -> str:
        import openai

        shape = {"name": "labels", "strict": True, "schema": question.shape}
        request: Json = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.data},
            ],
            "response_format": {"type": "json_schema", "json_schema": shape},
            "extra_body": self.options,
        }
        if self._takes_temperature:
            request["temperature"] = question.temperature
        client = self._openai.with_options(timeout=timeout, max_retries=retries)
        try:
            return client.chat.completions.with_raw_response.create(**request).text
        except openai.APITimeoutError:
            raise Unanswered("timed out", is_outage=True) from None
        except openai.APIConnectionError:
            raise SlotwiseError(f"Cannot reach {self.host}. Check the base URL.") from None
        except openai.APIStatusError as error:
            if error.param != "temperature" or "temperature" not in request:
                raise self._failure(error.status_code, error.code, error.body) from None
        self._takes_temperature = False  # models that reason refuse it
        return self._completion(question, timeout, retries)

    def _failure(self, status: int, code: str | None, body: object) -> SlotwiseError:
        if status == 401:  # its text often quotes a part of the key
            return SlotwiseError(f"{self.host} wants another API key. Put it in {KEY}.")
        said = str(body.get("message", body) if isinstance(body, dict) else body)
        if self._key:
            said = said.replace(self._key, "[the key]")
        detail = repr(said[:300])
        if status in (402, 404) or code == "insufficient_quota":
            return SlotwiseError(
                f"{self.host} answered {status}: {detail}. Check the model's name, your account, "
                "and the base URL, which most often ends in /v1."
            )
        if status == 429:
            return Unanswered("rate limited", detail, is_outage=True)
        # A 403 may be a filter's verdict on this one conversation.
        return Unanswered(f"error {status}", detail, is_outage=status >= 500)

    def _count(self, usage: Json) -> None:
        with self._counting:
            self.tokens.prompt += usage.get("prompt_tokens") or 0
            self.tokens.completion += usage.get("completion_tokens") or 0


def _answer_in(choice: Json) -> Json:
    if choice.get("finish_reason") == "length":
        raise Unanswered("cut off", "allow more tokens, as with the option max_completion_tokens")
    if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
        raise Unanswered("refused")
    answer: Json = json.loads(choice["message"]["content"])
    return answer


def _default_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or _OPENAI


def _is_default(url: str) -> bool:
    return url.rstrip("/") == _default_url().rstrip("/")


def _headers(url: str, key: str) -> dict[str, Any]:
    """The client adds headers from the environment, which are meant for its default server."""
    import openai

    if _is_default(url):
        return {}
    names = ["OpenAI-Organization", "OpenAI-Project"]
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"):
        names.append(line.partition(":")[0].strip())
    omitted = {name: openai.Omit() for name in names if name.lower() not in ("", "authorization")}
    return {**omitted, "Authorization": f"Bearer {key}"}


def _host(url: str) -> str:
    """The host and port alone, since the rest of a URL may hold a secret."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise SlotwiseError("The base URL should be like http://localhost:8080/v1.")


def _key_for(url: str, given: str | None) -> str:
    """OPENAI_API_KEY goes only where OpenAI's own client would send it by default."""
    key = given or os.environ.get(KEY, "")
    if not key and _is_default(url):
        key = os.environ.get("OPENAI_API_KEY", "")
    key = key.strip()
    if not key and url.rstrip("/") == _OPENAI:
        raise SlotwiseError("Set OPENAI_API_KEY, or give the base URL of another server.")
    if not (key.isascii() and key.isprintable()):
        raise SlotwiseError("The API key has a character that no key has. Copy it again.")
    return key
