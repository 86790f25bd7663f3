"""Requests and replies of OpenAI-compatible servers and of Anthropic."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct, json

from sampler.interaction import ModelCall
from sampler.lenient_json import mend_surrogates
from scorers.judges.marks import SIGNATURE
from scorers.judges.question import Question, Reply, Token
from scorers.judges.settings import JudgeSettings

Body = dict[str, Any]

_REFUSED = "the judge refused"
_CUT_SHORT = "the judge's reply was cut short; raise its max_tokens"
_BAD_ENDINGS: dict[str | None, str] = {
    "length": _CUT_SHORT,
    "max_tokens": _CUT_SHORT,
    "model_context_window_exceeded": _CUT_SHORT,
    "content_filter": _REFUSED,
    "refusal": _REFUSED,
    "schema_enforcement_failed": "the judge could not keep to the schema",
}


class Response(NamedTuple):
    reply: Reply
    usage: ModelCall
    fault: str | None
    """Why the reply must not be read. It is paid for all the same."""


class Protocol(ABC):
    path: str

    def __init__(self, settings: JudgeSettings) -> None:
        self._settings = settings
        self._format = settings.response_format
        url = urlsplit(settings.url)
        base = url.path.rstrip("/").removesuffix(self.path) or "/v1"
        self.url = url._replace(path=self._versioned(base) + self.path).geturl()

    def _versioned(self, base: str) -> str:
        return base

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]: ...

    @abstractmethod
    def request(self, question: Question) -> Body: ...

    @abstractmethod
    def response(self, body: bytes) -> Response:
        """Raises msgspec.DecodeError if it is none of this protocol."""

    @abstractmethod
    def give_way(self, request: Body, complaint: str) -> None:
        """From now on, do without an optional field that the server has refused by name."""

    def _shared(self) -> Body:
        temperature = self._settings.temperature
        return {"model": self._settings.model} | (
            {} if temperature is None else {"temperature": temperature}
        )


class _Alternative(Struct):
    token: str
    logprob: float | None = None


class _Logprob(_Alternative):
    top_logprobs: list[_Alternative] | None = None


class _Logprobs(Struct):
    content: list[_Logprob] | None = None


class _Block(Struct):
    type: str = "text"
    text: str = ""


class _Message(Struct):
    content: str | list[_Block] | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class _AnthropicMessage(Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


class OpenAI(Protocol):
    path = "/chat/completions"

    def __init__(self, settings: JudgeSettings) -> None:
        super().__init__(settings)
        self._is_openai = settings.host.endswith((".openai.com", ".openai.azure.com"))
        self._logprobs = settings.logprobs
        self._limit: str = settings.max_tokens_field
        if self._limit == "auto":
            self._limit = "max_completion_tokens" if self._is_openai else "max_tokens"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def request(self, question: Question) -> Body:
        body = self._shared()
        body["messages"] = [
            {"role": "system", "content": f"{SIGNATURE} {question.task}"},
            {"role": "user", "content": question.data},
        ]
        body[self._limit] = self._settings.max_tokens
        if self._is_openai:
            body["store"] = False
        if question.logprobs and self._logprobs:
            body |= {"logprobs": True, "top_logprobs": 10}
        if question.schema and self._format != "text":
            body["response_format"] = {"type": self._format}
            if self._format == "json_schema":
                strict = {"name": "verdict", "strict": True, "schema": question.schema}
                body["response_format"]["json_schema"] = strict
        return body

    def response(self, body: bytes) -> Response:
        completion = json.decode(mend_surrogates(body), type=_Completion)
        used = completion.usage or _Usage()
        read, written = used.prompt_tokens, used.completion_tokens
        if read is not None and written is not None:
            # Some servers count reasoning only in the total.
            written = max(written, (used.total_tokens or 0) - read)
        first = completion.choices[0] if completion.choices else _Choice(_Message())
        content, listed = first.message.content or "", first.logprobs and first.logprobs.content
        text = content if isinstance(content, str) else _text(content)
        return Response(
            Reply(text, [_token(each) for each in listed or ()]),
            ModelCall(input_tokens=read, output_tokens=written),
            _REFUSED if first.message.refusal else _BAD_ENDINGS.get(first.finish_reason),
        )

    def give_way(self, request: Body, complaint: str) -> None:
        if "logprobs" in request and "logprob" in complaint:
            self._logprobs = False
        elif self._settings.max_tokens_field == "auto" and "max_completion_tokens" in complaint:
            self._limit = "max_completion_tokens" if "max_tokens" in request else "max_tokens"
        elif (asked := request.get("response_format")) and (
            "response_format" in complaint or asked["type"] in complaint
        ):
            self._format = "json_object" if asked["type"] == "json_schema" else "text"


class Anthropic(Protocol):
    path = "/messages"

    def _versioned(self, base: str) -> str:
        return base.removesuffix("/v1") + "/v1"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def request(self, question: Question) -> Body:
        body = self._shared() | {
            "system": f"{SIGNATURE} {question.task}",
            "messages": [{"role": "user", "content": question.data}],
            "max_tokens": self._settings.max_tokens,
        }
        if question.schema and self._format == "json_schema":
            body["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
        return body

    def response(self, body: bytes) -> Response:
        message = json.decode(mend_surrogates(body), type=_AnthropicMessage)
        used = message.usage or _Usage()
        cached, written = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
        usage = ModelCall(
            input_tokens=used.input_tokens and used.input_tokens + cached + written,
            cached_input_tokens=cached,
            cache_write_tokens=written,
            output_tokens=used.output_tokens,
        )
        return Response(Reply(_text(message.content)), usage, _BAD_ENDINGS.get(message.stop_reason))

    def give_way(self, request: Body, complaint: str) -> None:
        if any(word in complaint for word in ("output_config", "output format", "structured")):
            self._format = "text"


def _text(blocks: list[_Block]) -> str:
    return "".join(block.text for block in blocks if block.type == "text")


def _token(listed: _Logprob) -> Token:
    every = [listed, *(listed.top_logprobs or ())]
    return Token(listed.token, {e.token: e.logprob for e in every if e.logprob is not None})
