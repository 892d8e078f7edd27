import json

import pytest
from mcp.types import CallToolResult, Tool

from copydesk_librarian.mcp import ConnectorFailed, Found, ServerConfig, Text
from copydesk_librarian.mcp.results import found_in
from copydesk_librarian.mcp.searches import query_argument, search_tool

TEXT = {"type": "string"}


def config(**fields):
    return ServerConfig.model_validate({"command": "server", "allowedTools": ["search"], **fields})


def found(*content, structured=None, closed_world=False, **fields):
    blocks = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    result = CallToolResult.model_validate({"content": blocks, "structuredContent": structured})
    return found_in(result, config(**fields), server="docs", closed_world=closed_world)


def test_chunks_of_one_stored_file_are_one_document_and_the_answer_beside_them_is_none():
    chunks = [{"text": "One.", "source": "/a b.md"}, {"content": "Two.", "metadata": {"source": "/a b.md"}}]
    reply = {"query": "q", "text": "A model says 47.", "warnings": ["slow"], "results": chunks}
    expected = Found([Text("mcp://docs/a%20b.md", "/a b.md", "One.\n\nTwo.")], [])
    assert found("2 results", structured=reply) == found(json.dumps(reply)) == expected


def test_a_snippet_of_a_web_page_is_a_lead_unless_the_server_is_a_store():
    reply = json.dumps([{"url": "https://a.example/", "title": "A", "content": "Costs 5."}])
    assert found(reply) == Found([], ["https://a.example/"])
    assert found(reply, returns="documents") == Found([Text("https://a.example/", "A", "Costs 5.")], [])


def test_a_models_answer_gives_only_its_links():
    answer = "It costs 5 [1](https://a.example/x_(y)). See https://b.example/z."
    assert found(answer) == Found([], ["https://a.example/x_(y)", "https://b.example/z"])
    cited = {"content": "It costs 5.", "citations": ["https://a.example/"]}
    assert found(structured=cited) == Found([], ["https://a.example/"])


def test_bare_text_is_evidence_only_from_a_known_store():
    with pytest.raises(ConnectorFailed, match='"returns": "documents"'):
        found("It costs 5.")
    for known in ({"returns": "documents"}, {"closed_world": True}):
        assert found(structured={"result": "It costs 5."}, **known).documents[0].text == "It costs 5."


def test_resources_and_rows_are_documents():
    resource = {"type": "resource", "resource": {"uri": "wiki://a", "text": "One."}}
    link = {"type": "resource_link", "uri": "https://a.example/", "name": "A"}
    assert found(resource, link) == Found([Text("wiki://a", "wiki://a", "One.")], ["https://a.example/"])
    rows = {"rows": [{"plan": "Team", "price": 49, "regions": ["EU"], "type": "monthly"}]}
    (row,) = found(structured=rows, returns="documents").documents
    assert row.text == 'plan: Team | price: 49 | regions: ["EU"] | type: monthly'


@pytest.mark.parametrize("reply", ["", "[]", '{"query": "q", "results": []}', "No results found for queues."])
def test_a_notice_that_nothing_was_found_is_no_document(reply):
    assert found(reply, returns="documents") == Found([], [])


@pytest.mark.parametrize("reply", ["Error: the index is locked", '{"error": "locked", "results": []}'])
def test_an_unflagged_error_is_no_document_and_no_empty_result(reply):
    with pytest.raises(ConnectorFailed, match="error"):
        found(reply, returns="documents")


@pytest.mark.parametrize(
    ("properties", "required", "fields", "expected"),
    [
        ({"lang": TEXT, "searchQuery": TEXT}, [], {}, "searchQuery"),
        ({"topic": TEXT, "lang": TEXT}, ["topic"], {}, "topic"),
        ({"about": {"anyOf": [TEXT, {"type": "null"}]}, "limit": {"type": "integer"}}, [], {}, "about"),
        ({"index": TEXT, "terms": TEXT}, ["index", "terms"], {"arguments": {"index": "a"}}, "terms"),
        ({"a": TEXT, "b": TEXT}, [], {"queryArgument": "b"}, "b"),
    ],
)
def test_the_query_argument_follows_from_the_schema(properties, required, fields, expected):
    tool = Tool(
        name="search", input_schema={"type": "object", "properties": properties, "required": required}
    )
    assert query_argument(config(**fields), tool) == expected


@pytest.mark.parametrize(
    ("names", "fix"), [(["a", "b"], "queryArgument"), (["query", "b"], "arguments for b")]
)
def test_an_ambiguous_schema_names_the_field_to_set(names, fix):
    schema = {"type": "object", "properties": dict.fromkeys(names, TEXT), "required": names}
    with pytest.raises(ConnectorFailed, match=fix):
        query_argument(config(), Tool(name="search", input_schema=schema))


def test_among_several_allowed_tools_only_a_plain_search_is_picked():
    names = ["read", "search_docs", "find_people", "delete_by_query"]
    listed = {name: Tool(name=name, input_schema={"type": "object"}) for name in names}
    assert search_tool(config(allowedTools=["read", "search_docs"]), listed).name == "search_docs"
    for allowed in (["search_docs", "find_people"], ["read", "delete_by_query"]):
        with pytest.raises(ConnectorFailed, match="searchTool"):
            search_tool(config(allowedTools=allowed), listed)
