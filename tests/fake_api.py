"""A fake model API on loopback, in Anthropic's, OpenAI's and Gemini's forms.

It speaks to the real client libraries, and keeps its own bill at its own prices.
"""

import json
import re
import select
import threading
import time
from dataclasses import dataclass, field
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests import fake_model
from tests.scripted_text import as_markdown

KEY = "sk-fake-key-for-loopback-only"
# Dollars for a million tokens in and out.
PRICES = {
    "claude-sonnet-5-5": (2, 10),
    "claude-opus-5-5": (4, 20),
    "claude-haiku-5-5": (0.1, 0.5),
    "claude-sonnet-5": (2, 10),
    "claude-opus-4-8": (5, 25),
    "gpt-6.1-sol": (2, 10),
    "openai/gpt-6.1-sol": (2, 10),
    "gemini-3.8-flash": (1.5, 7.5),
    "llama3": (0, 0),
}
CHARACTERS_A_TOKEN = 2.5
SEARCH_USD = Decimal("0.01")


@dataclass
class Status:
    """Refuse the request, unbilled."""

    code: int
    retry_after: int | None = None
    error_code: str = ""


@dataclass
class Overloaded:
    """A 200 whose stream is only an error, unbilled."""


@dataclass
class SearchError:
    """A billed reply whose web search failed."""

    code: str


@dataclass
class Prose:
    text: str
    stop_reason: str = "end_turn"
    category: str | None = None


@dataclass
class Truncated:
    """Half an answer, cut at the token limit."""


@dataclass
class Cut:
    """Bill the request, and break the stream half way."""


@dataclass
class Hang:
    """Bill the request, and stall until the client gives up."""


REFUSAL = Prose("I can't help with that.", "refusal", "cyber")


@dataclass
class Call:
    raw: bytes
    body: dict = field(init=False)
    answer: object = None
    sent: dict | None = None
    """The body as it came, if that was another provider's form."""
    usd: Decimal = Decimal(0)
    usage: dict = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    finished: float | None = None
    """When its whole answer had been sent."""

    def __post_init__(self):
        self.body = json.loads(self.raw)
        self.model = self.body["model"]
        self.system = _text(self.body.get("system", ""))
        self.text = next(_text(each["content"]) for each in self.body["messages"] if each["role"] == "user")
        tool = self.body["tools"][0]
        searches = tool["name"] == "web_search"
        self.schema = tool.get("input_schema", {})
        self.prompt = {} if searches else _merged(self.text)
        self.role = "search" if searches else fake_model.role_of(self)
        self.question = self.prompt.get("request", {}).get("question", "")


def tokens(characters):
    return int(characters / CHARACTERS_A_TOKEN)


def _as_messages(path, raw):
    """Rewrite a request to OpenAI or Gemini as the same request to Anthropic."""
    body = json.loads(raw)
    if path.endswith("/chat/completions"):
        system, user = (each["content"] for each in body["messages"])
        model, limit = body["model"], body.get("max_tokens") or body["max_completion_tokens"]
        schema = body["response_format"]["json_schema"]["schema"]
    else:
        system, user = (_text(each["parts"]) for each in (body["systemInstruction"], *body["contents"]))
        model, limit = re.search(r"models/(.+):", path)[1], body["generationConfig"]["maxOutputTokens"]
        schema = body["generationConfig"]["responseJsonSchema"]
    same = {
        "model": model,
        "max_tokens": limit,
        "system": system,
        "messages": [{"role": "user", "content": user}],
        "tools": [{"name": "StructuredOutput", "input_schema": schema}],
    }
    call = Call(json.dumps(same, ensure_ascii=False).encode())
    call.sent = body
    return call


def _text(content):
    return content if isinstance(content, str) else "\n".join(each.get("text", "") for each in content)


def _merged(text):
    """A conversation's blocks as one object. Lists add up, and of other values the last stands."""
    prompt = {}
    for start in re.finditer(r'(?m)^\{\n"', text):
        for passing in ("turns_left_for_lookups", "your_last_answer_was_rejected"):
            prompt.pop(passing, None)
        for name, value in json.JSONDecoder().raw_decode(text, start.start())[0].items():
            prompt[name] = prompt.get(name, []) + value if isinstance(value, list) else value
    return prompt


class Script:
    """How the fake answers one run, which it knows by its question.

    Each keyword names a role, and is an answer or a function of the call. Where it gives None, or there is
    none, `fake_model` answers. `any` comes before every role.
    """

    def __init__(self, *, bills_most=False, thinking=0, delay_s=0, geo="global", **roles):
        self.bills_most = bills_most
        self.thinking = thinking
        self.delay_s = delay_s
        self.geo = geo
        self.roles = roles
        self.calls = []
        self._cache = set()

    def of(self, role):
        return [call for call in self.calls if call.role == role]

    @property
    def bill(self):
        return sum((call.usd for call in self.calls), Decimal(0))

    def charge(self, call):
        """Put the call on the bill, and give its tokens."""
        written = tokens(len(json.dumps(call.answer, default=str))) + self.thinking
        read, limit = len(call.raw), call.body["max_tokens"]
        written = limit if isinstance(call.answer, Truncated) else written
        read, written = (read, limit) if self.bills_most else (tokens(read), min(written, limit))
        price_in, price_out = (Decimal(str(each)) for each in PRICES[call.model])
        reused, stored = (size if self.bills_most else tokens(size) for size in self._through_cache(call))
        fresh = read - reused - stored
        weighted = fresh + reused * Decimal("0.1") + stored * Decimal("1.25")
        call.usd = (weighted * price_in + written * price_out) / 1_000_000
        call.usd *= Decimal("1.1") if self.geo == "us" else 1
        call.usage = {
            "input_tokens": fresh,
            "output_tokens": written,
            "cache_read_input_tokens": reused,
            "cache_creation_input_tokens": stored,
        }
        return dict(call.usage)

    def _through_cache(self, call):
        """The bytes read from the prompt cache, and those written to it. A prefix must match exactly."""
        prefix = json.dumps([call.model, call.body["tools"], call.system], ensure_ascii=False)
        content = next(each["content"] for each in call.body["messages"] if each["role"] == "user")
        reused = marked = 0
        for block in [] if isinstance(content, str) else content:
            prefix += block["text"]
            if "cache_control" in block:
                marked = len(prefix.encode())
                reused = marked if prefix in self._cache else reused
                self._cache.add(prefix)
        return reused, marked - reused

    def answer(self, call):
        for name in ("any", call.role):
            given = self.roles.get(name)
            try:
                answer = given(call) if callable(given) else given
            except StopIteration as error:
                # No future can carry this one, so the test would hang.
                raise LookupError(f"The script found nothing for {call.role} in {call.text}") from error
            if answer is not None:
                return answer
        return fake_model.answer(call)


class FakeApi:
    def __init__(self):
        self.default = Script()
        """For runs with no script, and for web searches."""
        self._scripts = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}
        self.other_env = {
            **{f"{name}_BASE_URL": f"{self.url}/v1" for name in ("OPENAI", "OPENROUTER", "OLLAMA")},
            **{f"{name}_API_KEY": KEY for name in ("OPENAI", "OPENROUTER", "OLLAMA", "GEMINI")},
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, question, **behaviour):
        self._scripts[question] = Script(**behaviour)
        return self._scripts[question]

    def script_for(self, call):
        return self._scripts.get(call.question, self.default)

    def take(self, call):
        """Record a call with its answer, and give the script that it belongs to."""
        script = self.script_for(call)
        script.calls.append(call)
        call.answer = as_markdown(
            script.answer(call) if call.model in PRICES else Status(404),
            call.prompt.get("part", {}).get("id", "summary"),
        )
        return script


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.close_connection = True
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            if not any(
                KEY in self.headers.get(name, "") for name in ("x-api-key", "Authorization", "x-goog-api-key")
            ):
                return self._refuse(Status(401))
            call = Call(raw) if "/messages" in self.path else _as_messages(self.path, raw)
            script = self.server.api.take(call)
            if isinstance(call.answer, Status):
                return self._refuse(call.answer)
            if isinstance(call.answer, Overloaded):
                self._begin()
                self._send("error", error={"type": "overloaded_error", "message": "Overloaded"})
                return self.wfile.write(b"0\r\n\r\n")
            return self._stream_text(call, script) if call.sent else self._stream(call, script)
        except (ConnectionError, json.JSONDecodeError):
            return None  # The client was killed.

    def _begin(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def _refuse(self, status):
        error = {
            "type": "rate_limit_error" if status.code == 429 else "api_error",
            "message": f"Fake {status.code}",
        }
        error |= {"details": {"error_code": status.error_code}} if status.error_code else {}
        error["code"] = status.error_code or status.code
        body = json.dumps({"type": "error", "error": error}).encode()
        self.send_response(status.code)
        if status.retry_after:
            self.send_header("retry-after", str(status.retry_after))
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, call, script):
        blocks, stop_reason = _blocks(call)
        usage = script.charge(call)
        if call.role == "search":
            call.usd += SEARCH_USD
            usage["server_tool_use"] = {"web_search_requests": 1, "web_fetch_requests": 0}
        usage["inference_geo"] = script.geo
        self._begin()
        message = {"id": f"msg_{id(call)}", "type": "message", "role": "assistant", "model": call.model}
        self._send(
            "message_start", message={**message, "content": [], "usage": {**usage, "output_tokens": 1}}
        )
        if self._client_left(600 if isinstance(call.answer, Hang) else script.delay_s):
            return
        for index, (start, delta) in enumerate(blocks):
            self._send("content_block_start", index=index, content_block=start)
            if delta:
                self._send("content_block_delta", index=index, delta=delta)
            if isinstance(call.answer, Cut):
                return
            self._send("content_block_stop", index=index)
        details = {"type": "refusal", "category": call.answer.category} if stop_reason == "refusal" else None
        ending = {"stop_reason": stop_reason, "stop_sequence": None, "stop_details": details}
        self._send("message_delta", delta=ending, usage=usage)
        self._send("message_stop")
        self.wfile.write(b"0\r\n\r\n")
        call.finished = time.monotonic()

    def _stream_text(self, call, script):
        """Answer as OpenAI or Gemini does: with the JSON as text, and the count at the end."""
        [(_, delta)], stop_reason = _blocks(call)
        text, usage = delta.get("text") or delta["partial_json"], script.charge(call)
        piece = _gemini_piece if "contents" in call.sent else _openai_piece
        self._begin()
        self._write(f"data: {json.dumps(piece(call, text[:5]))}")
        if self._client_left(600 if isinstance(call.answer, Hang) else script.delay_s):
            return
        if isinstance(call.answer, Cut):
            return
        self._write(f"data: {json.dumps(piece(call, text[5:], stop_reason, usage, script.thinking))}")
        self.wfile.write(b"0\r\n\r\n")
        call.finished = time.monotonic()

    def _client_left(self, wait_s):
        return bool(select.select([self.connection], [], [], wait_s)[0])

    def _send(self, kind, **fields):
        self._write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}")

    def _write(self, event):
        data = f"{event}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_):
        pass


def _openai_piece(call, text, stop_reason=None, usage=None, thinking=0):
    reason = stop_reason and {"max_tokens": "length", "refusal": "content_filter"}.get(stop_reason, "stop")
    counted = usage and {
        "prompt_tokens": usage["input_tokens"],
        "completion_tokens": usage["output_tokens"],
        "total_tokens": usage["input_tokens"] + usage["output_tokens"],
        "completion_tokens_details": {"reasoning_tokens": thinking},
    }
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": reason}
    named = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": call.model}
    return {**named, "provider": "Fake", "choices": [choice], "usage": counted}


def _gemini_piece(call, text, stop_reason=None, usage=None, thinking=0):
    reason = stop_reason and {"max_tokens": "MAX_TOKENS", "refusal": "SAFETY"}.get(stop_reason, "STOP")
    counted = usage and {
        "promptTokenCount": usage["input_tokens"],
        "candidatesTokenCount": usage["output_tokens"] - thinking,
        "thoughtsTokenCount": thinking,
    }
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}
    return {"candidates": [candidate], "usageMetadata": counted, "modelVersion": call.model}


def _blocks(call):
    """Each content block's start and delta, and the stop reason."""
    answer = call.answer
    if isinstance(answer, Prose):
        return [
            ({"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text})
        ], answer.stop_reason
    if call.role == "search" and isinstance(answer, list | SearchError):
        use = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
        if isinstance(answer, SearchError):
            hits = {"type": "web_search_tool_result_error", "error_code": answer.code}
        else:
            hits = [
                {"type": "web_search_result", "url": u, "title": u, "encrypted_content": "x"} for u in answer
            ]
        result = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": hits}
        return [(use, None), (result, None)], "end_turn"
    whole = isinstance(answer, dict)
    use = {"type": "tool_use", "id": "toolu_1", "name": "StructuredOutput", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(answer) if whole else '{"heading": "Fi'}
    return [(use, delta)], "tool_use" if whole else "max_tokens"
