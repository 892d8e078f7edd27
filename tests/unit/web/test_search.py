import json
import time

import pytest

from copydesk.contracts.web import WebResult
from copydesk_librarian.web import AnthropicSearch, SearchFailed, SearchReply, Searxng
from tests.site import Reply, Site, as_json

HITS = [
    {"type": "web_search_result", "url": "https://a.example/", "title": "A", "encrypted_content": "x"}
] * 2


def failed(code):
    return {"type": "web_search_tool_result_error", "error_code": code}


def events(*results):
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": message | {"usage": {"input_tokens": 9, "output_tokens": 1}}}
    for at, content in enumerate(results):
        block = {"type": "web_search_tool_result", "tool_use_id": "s", "content": content}
        yield {"type": "content_block_start", "index": at, "content_block": block}
        yield {"type": "content_block_stop", "index": at}
    usage = {
        "input_tokens": 9000,
        "output_tokens": 40,
        "cache_read_input_tokens": 3,
        "cache_creation_input_tokens": 4,
        "server_tool_use": {"web_search_requests": 1, "web_fetch_requests": 0},
    }
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def stream(events, **options):
    body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    return Reply(body, type="text/event-stream", **options)


async def search(site, reply, **options):
    site.pages["/v1/messages"] = reply
    environ = {"ANTHROPIC_API_KEY": "fake-key", "ANTHROPIC_BASE_URL": site.url()}
    return await AnthropicSearch("claude-haiku-5-5", 500, environ=environ, **options).search("queue prices")


async def test_one_request_with_one_search_gives_leads_and_the_final_usage(site):
    reply = await search(site, stream(events(HITS, failed("max_uses_exceeded"))))
    assert reply == SearchReply([WebResult(url="https://a.example/", title="A")], 9000, 40, 3, 4, 1)
    (request,) = site.requests
    body = json.loads(request.body)
    assert "fake-key" in str(request.headers)
    assert body["tools"] == [{"type": "web_search_20250305", "name": "web_search", "max_uses": 1}]
    assert (body["max_tokens"], body["messages"][0]["content"]) == (500, "queue prices")


async def test_a_search_without_results_is_no_failure(site):
    assert (await search(site, stream(events([])))).leads == []


@pytest.mark.parametrize(
    ("results", "cause"), [([failed("unavailable")], "unavailable"), ([], "without searching")]
)
async def test_a_paid_reply_without_a_search_fails_with_its_usage(site, results, cause):
    with pytest.raises(SearchFailed, match=cause) as failure:
        await search(site, stream(events(*results)))
    assert (failure.value.maybe_billed, failure.value.usage.input_tokens) == (True, 9000)


@pytest.mark.parametrize("status", [400, 401, 429, 500, 529])
async def test_a_refused_request_is_free_and_not_repeated(site, status):
    with pytest.raises(SearchFailed) as failure:
        await search(site, as_json({"error": {"message": "no fake-key"}}, status))
    assert (failure.value.status, failure.value.maybe_billed, len(site.requests)) == (status, False, 1)
    assert "fake-key" not in failure.value.cause


OVERLOADED = {"type": "error", "error": {"type": "overloaded_error"}}


@pytest.mark.parametrize("begun", [[], [next(events())]])
async def test_an_overload_before_the_search_costs_no_more_than_the_query(site, begun):
    with pytest.raises(SearchFailed, match="overloaded_error") as failure:
        await search(site, stream([*begun, OVERLOADED]))
    read = sum(each["message"]["usage"]["input_tokens"] for each in begun)
    assert failure.value.usage == SearchReply([], read, 0, 0, 0, 0)


@pytest.mark.parametrize(
    "reply",
    [
        stream(list(events(HITS))[:3]),
        stream(list(events(HITS))[:3], headers={"Content-Length": "99999"}),
        stream([*list(events(HITS))[:3], OVERLOADED]),
        Reply("<p>Not the API</p>"),
        lambda _: time.sleep(5) or "",
    ],
)
async def test_a_cut_or_stalled_reply_may_have_been_billed(site, reply):
    with pytest.raises(SearchFailed) as failure:
        await search(site, reply, timeout_s=2)
    assert (failure.value.status, failure.value.maybe_billed, failure.value.usage) == (None, True, None)


async def test_a_service_that_is_down_fails_at_no_cost():
    with Site() as stopped:
        pass
    for attempt in (search(stopped, ""), Searxng(stopped.url()).search("queues", 5)):
        with pytest.raises(SearchFailed, match="could not be reached") as failure:
            await attempt
        assert not failure.value.maybe_billed


async def test_a_missing_key_is_named(site):
    with pytest.raises(SearchFailed, match="ANTHROPIC_API_KEY"):
        await AnthropicSearch("m", 500, environ={"ANTHROPIC_BASE_URL": site.url()}).search("queues")
    assert site.requests == []


def test_the_bound_covers_a_full_context_and_the_output_of_every_step():
    bounded = AnthropicSearch("m", 500)
    assert (bounded.max_input_tokens, bounded.max_output_tokens) == (1_010_000, 5000)


async def test_searxng_gives_web_leads_once_each_up_to_the_limit(site):
    site.searxng(["/a", "magnet:?x", "/a", "/b", "/c"], unresponsive=["one"])
    leads = await Searxng(site.url("/")).search("!images C++ & Köln", 2)
    assert leads == [WebResult(url=site.url(path), title=path, snippet="A snippet.") for path in ("/a", "/b")]
    assert site.requests[0].query["q"] == "images C++ & Köln"


async def test_searxng_tells_no_results_from_failed_engines(site):
    site.searxng([])
    assert await Searxng(site.url()).search("queues", 5) == []
    site.searxng([], unresponsive=["one"])
    with pytest.raises(SearchFailed, match="one: timeout"):
        await Searxng(site.url()).search("queues", 5)


async def test_searxng_is_asked_as_its_limiter_wants_and_a_suspended_engine_is_no_failure(site):
    said = '{"results": [], "unresponsive_engines": [["one", "Suspended: CAPTCHA"]]}'
    site.pages["/search"] = lambda asked: said if asked.headers.get("Accept-Language") else Reply(status=429)
    assert await Searxng(site.url()).search("queues", 5) == []


@pytest.mark.parametrize(("reply", "cause"), [(Reply(status=403), "search.formats"), ("<p>Hi</p>", "JSON")])
async def test_a_searxng_that_is_set_up_wrongly_names_the_fix(site, reply, cause):
    site.pages["/search"] = reply
    with pytest.raises(SearchFailed, match=cause):
        await Searxng(site.url()).search("queues", 5)
