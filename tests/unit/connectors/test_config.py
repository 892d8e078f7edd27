import json
from decimal import Decimal

import pytest

from copydesk_librarian.mcp import BadServerConfig, load_servers

SECRET = "s3cret-value"
STDIO = {"command": "server", "allowedTools": ["search"]}


@pytest.fixture
def load(tmp_path):
    def load(entry, encoding="utf-8"):
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"docs": entry}}), encoding)
        environ = {"KEY": SECRET, "PERPLEXITY_API_KEY": SECRET, "ANTHROPIC_API_KEY": SECRET}
        return load_servers(tmp_path / "mcp.json", environ).get("docs")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_variables_are_expanded_and_never_shown(load, encoding):
    env = {"A": "${KEY}", "B": "${UNSET:-é}", "PORT": 80}
    server = load(
        STDIO | {"args": ["--key=${KEY}"], "env": env, "costPerCallUsd": 0.1, "autoApprove": []}, encoding
    )
    assert [each.get_secret_value() for each in server.env.values()] == [SECRET, "é", "80"]
    assert (server.args, server.cost_usd) == ((f"--key={SECRET}",), Decimal("0.1"))
    assert SECRET not in repr(server) + server.redact(f"bad key {SECRET}")


def test_a_preset_is_a_whole_entry_whose_fields_can_be_replaced(load):
    assert load({"preset": "perplexity"}).cost_usd == Decimal("0.005")
    assert load({"preset": "agent-brain"}).allowed_tools == ("search_documents",)
    hosted = load({"preset": "context7", "url": "https://a.example/mcp"})
    assert (hosted.command, hosted.env, hosted.search_tool) == (None, {}, "query-docs")
    installed = load({"preset": "perplexity", "command": "perplexity-mcp", "env": {"A": "b"}})
    assert (installed.args, set(installed.env)) == (
        (),
        {"PERPLEXITY_API_KEY", "HTTPS_PROXY", "NODE_EXTRA_CA_CERTS", "A"},
    )


def test_a_disabled_server_is_left_out(load):
    assert load({"disabled": True}) is None


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({"command": "server"}, "allowedTools"),
        (STDIO | {"allowedTools": []}, "allowedTools"),
        (STDIO | {"searchTool": "delete"}, "allowedTools: must include delete"),
        ({"preset": "context7", "allowedTools": ["query-docs"]}, "must include resolve-library-id"),
        (STDIO | {"url": "https://a.example/?key=${KEY}"}, "either command or url"),
        ({"url": "${KEY}", "allowedTools": ["a"]}, "url: must be"),
        (STDIO | {"headers": {"Key": "${KEY}\nmore"}}, "headers.Key"),
        (STDIO | {"env": {"A": "${UNSET}"}}, "env.A: the variable UNSET"),
        (STDIO | {"env": {"A": "${ANTHROPIC_API_KEY}"}}, "model credential"),
        (STDIO | {"args": "${KEY}"}, "args"),
        (STDIO | {"costPerCallUsd": -1}, "costPerCallUsd"),
        (STDIO | {"costPerCallUSD": 1}, "costPerCallUSD"),
        (STDIO | {"leadPattern": "no group"}, "leadPattern"),
        ({"preset": SECRET}, "preset: must be one of perplexity"),
        (SECRET, "must be an object"),
    ],
)
def test_a_mistake_names_its_field_and_no_secret(load, entry, named):
    with pytest.raises(BadServerConfig, match=f"mcpServers.docs: .*{named}") as error:
        load(entry)
    assert SECRET not in str(error.value)


@pytest.mark.parametrize(
    ("text", "cause"), [(None, "No such file"), ("{\n,", "line 2"), ("[]", "mcpServers")]
)
def test_a_file_that_is_no_configuration_is_named(tmp_path, text, cause):
    if text:
        (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(BadServerConfig, match=cause):
        load_servers(tmp_path / "mcp.json")
