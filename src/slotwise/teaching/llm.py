"""The LLM that a user names, which is also a fallback."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from slotwise.core.beliefs import SURE, SlotBelief
from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import State, Value, as_many, as_text, items_of
from slotwise.core.message import Message
from slotwise.core.ontology import Ontology
from slotwise.core.turn import Turn
from slotwise.errors import SlotwiseError, shorten
from slotwise.teaching import questions
from slotwise.teaching.client import Client, Tokens, Unanswered
from slotwise.teaching.transcript import Transcript, Unfounded
from slotwise.values.text import spelling_key

CONCURRENCY = 4
TIMEOUT = 300.0


class LLM:
    """A model on any server that has OpenAI's Chat Completions API, with structured output.

    The key is `api_key` or SLOTWISE_LLM_API_KEY, or else OPENAI_API_KEY if the server is OpenAI's
    client's default. `options` are more fields for each request, such as `reasoning_effort`.

    `label` and `invent` have `concurrency` requests under way, wait `timeout` seconds for each,
    and try it `retries` times more. A fallback waits `turn_timeout` seconds, once.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        api_key: str | None = None,
        options: Mapping[str, Any] | None = None,
        concurrency: int = CONCURRENCY,
        timeout: float = TIMEOUT,
        retries: int = 6,
        turn_timeout: float = 5.0,
    ) -> None:
        if not model or not isinstance(model, str):
            raise SlotwiseError("Name the model, as its server knows it.")
        if concurrency < 1 or retries < 0 or min(timeout, turn_timeout) <= 0:
            raise SlotwiseError("concurrency and time-outs must be above 0, and retries not below.")
        self.client = Client(model, base_url, api_key, options or {})
        self.concurrency, self.timeout, self.retries = concurrency, timeout, retries
        self.turn_timeout = turn_timeout
        self.answers: dict[str, questions.Json] = {}  # that `label` and `invent` have paid for
        self._connection = partial(LLM, model, base_url, api_key=api_key, options=options)

    def __repr__(self) -> str:
        return f"LLM({self.model!r} at {self.client.host})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process connects anew, and finds a key in its own environment."""
        settings = ("concurrency", "timeout", "retries", "turn_timeout")
        return self._connection, (), {name: getattr(self, name) for name in settings}

    @property
    def model(self) -> str:
        """The model's name on its server."""
        return self.client.model

    @property
    def tokens(self) -> Tokens:
        """The `prompt` and `completion` tokens of all requests so far."""
        return self.client.tokens

    def __call__(self, messages: Iterable[Message | Mapping[str, Any]], turn: Turn) -> State:
        """The state after the newest turn, as `session.set` takes values.

        A value that the tracker is sure of outlasts an answer that does not speak of it.
        It raises `SlotwiseError` if no answer comes, or if any value in it fails a check.
        """
        exchanges = Dialogue.model_validate({"messages": list(messages)}).exchanges()
        question = questions.about_the_end(turn.schema, exchanges)
        answer = self.client.ask(question, self.turn_timeout, retries=0)
        transcript = Transcript(Ontology(turn.schema, {}), turn.today, keeps_doubt=True)
        for exchange in exchanges:
            transcript.hear(exchange)
        state = {name: held.value for name, held in turn.slots.items() if held.confidence > SURE}
        for name, given in questions.by_slot(answer["state"]).items():
            try:
                value = _checked(transcript, name, given, turn.slots.get(name))
            except Unfounded as failure:
                raise Unanswered(f"a value is {failure}", shorten(name)) from None
            if value:
                state[name] = value
            else:
                state.pop(name, None)
        return state


def _checked(
    transcript: Transcript, name: str, given: object, tracked: SlotBelief | None
) -> Value | None:
    """Where both take the same words, the tracker's value stays: it may be a live list's."""
    if tracked is None:
        return transcript.value(name, given)
    is_open, own = not transcript.ontology.types[name].choices, {}
    for held in tracked.items or [tracked]:
        value = as_text(held.value)
        own[spelling_key(value)] = value
        if is_open and held.evidence.text:
            own[spelling_key(held.evidence.text)] = value

    def value_of(words: object) -> Value | None:
        if isinstance(words, str) and spelling_key(words) in own:
            return own[spelling_key(words)]
        return transcript.value(name, words)

    if not (tracked.items and isinstance(given, list)):
        return value_of(given)
    items: list[str] = []
    for item in given:
        items += items_of(value_of(item) or [])
    return as_many(items)
