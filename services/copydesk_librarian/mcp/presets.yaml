# Each preset is a server's entry, and an operator's fields replace its own.
# tests/benchmarks/presets.py checks them against the real servers.
perplexity:
  command: npx
  args: [-y, "@perplexity-ai/mcp-server@1.2.1"]
  env:
    PERPLEXITY_API_KEY: "${PERPLEXITY_API_KEY}"
    <<: &network {HTTPS_PROXY: "${HTTPS_PROXY:-}", NODE_EXTRA_CA_CERTS: "${NODE_EXTRA_CA_CERTS:-}"}
  allowedTools: [perplexity_search]
  queryArgument: query
  arguments: {max_results: 10, max_tokens_per_page: 256}
  returns: leads
  leadPattern: '^ +URL: (\S+)$'
  nothingPattern: 'Found 0 search results'
  costPerCallUsd: "0.005"

context7:
  command: npx
  args: [-y, "@upstash/context7-mcp@4.7.1"]
  env: {CONTEXT7_API_KEY: "${CONTEXT7_API_KEY:-}", <<: *network}
  allowedTools: [resolve-library-id, query-docs]
  lookup:
    tool: resolve-library-id
    queryArguments: [query]
    subjectArguments: [libraryName]
    pattern: '^- Context7-compatible library ID: (\S+)$'
    into: libraryId
  searchTool: query-docs
  queryArgument: query
  returns: documents
  leadPattern: '^Source: (\S+)$'
  nothingPattern: '(?i)No (\w+ ){0,2}(libraries|documentation|snippets) (\w+ )?(found|match)|Documentation not found|library .{0,80}(does not exist|not found)'

agent-brain:
  command: agent-brain-mcp
  env:
    AGENT_BRAIN_URL: "${AGENT_BRAIN_URL:-}"
    AGENT_BRAIN_API_KEY: "${AGENT_BRAIN_API_KEY:-}"
    AGENT_BRAIN_STATE_DIR: "${AGENT_BRAIN_STATE_DIR:-}"
  allowedTools: [search_documents]
  queryArgument: query
  returns: documents
