# sh deploy/make-secrets.sh && docker compose up --detach --wait --scale checker=3
# docs/deploy.md has the rest. A name with no value is taken from .env or the shell, if it is set there.
name: copydesk

x-settings: &settings
  COPYDESK_NATS_URL: nats://nats:4222
  COPYDESK_MONITOR_HOST: 0.0.0.0
  COPYDESK_MONITOR_PORT: "8041"
  COPYDESK_OTLP_URL:
  COPYDESK_LOG_LEVEL:
  COPYDESK_RUN_BUDGET_USD:
  COPYDESK_MAX_RUN_BUDGET_USD:
  COPYDESK_DAILY_BUDGET_USD:
  COPYDESK_MAX_OPEN_HOLDS:
  COPYDESK_PRICES:
  COPYDESK_SLOTS:
  COPYDESK_EDITOR_MODEL:
  COPYDESK_CHECKER_MODEL:
  COPYDESK_PANEL_MODEL:
  COPYDESK_EDITOR_FALLBACK_MODEL:
  COPYDESK_CHECKER_FALLBACK_MODEL:
  COPYDESK_EFFORT:
  COPYDESK_EDITOR_MAX_TOKENS:
  COPYDESK_CHECKER_MAX_TOKENS:
  COPYDESK_AGENT_TIMEOUT_S:
  COPYDESK_STREAM_IDLE_S:
  COPYDESK_RETRY_BASE_S:
  COPYDESK_RATE_LIMIT_PAUSE_S:
  COPYDESK_SERVICE_PATIENCE_S:
  COPYDESK_TEST_JUDGE:
  COPYDESK_SEARCH_MODEL:
  COPYDESK_SEARXNG_URL:
  COPYDESK_ALLOW_HOSTS:
  COPYDESK_CONTACT:
  COPYDESK_FETCH_PROXY:
  COPYDESK_CACHE_MB:

# Only for the services that call a model.
x-model: &model
  ANTHROPIC_API_KEY:
  ANTHROPIC_AUTH_TOKEN:
  ANTHROPIC_BASE_URL:

# The librarian's web search is Anthropic's, so it gets none of these.
x-other-models: &other-models
  OPENAI_API_KEY:
  OPENAI_BASE_URL:
  GEMINI_API_KEY:
  OPENROUTER_API_KEY:
  OLLAMA_API_KEY:
  OLLAMA_BASE_URL:

x-container: &container
  image: copydesk
  pull_policy: never
  init: true
  read_only: true
  # Each model call starts through a script in a temporary folder, and Docker's default is noexec.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-check: &check
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 60s

x-service: &service
  <<: *container
  restart: unless-stopped
  # Longer than COPYDESK_SHUTDOWN_GRACE_S, in which a worker finishes or hands back its tasks.
  stop_grace_period: 35s
  # The orchestrator is the one service that may create the streams.
  depends_on:
    orchestrator: {condition: service_healthy}
  healthcheck:
    <<: *check
    test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8041/healthz')"]

services:
  nats:
    image: nats:2.15-alpine
    command: [nats-server, --config, /etc/nats/server.conf]
    restart: unless-stopped
    stop_grace_period: 35s
    ports: ["127.0.0.1:4222:4222"]
    volumes:
      - nats:/data
      - ./deploy/nats:/etc/nats:ro
    # nats-server parses each value as it would its configuration, hence the inner quotes.
    environment:
      COPYDESK_OPERATOR_PASSWORD: '"${COPYDESK_OPERATOR_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_REVIEWER_PASSWORD: '"${COPYDESK_REVIEWER_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_REQUESTER_PASSWORD: '"${COPYDESK_REQUESTER_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_ORCHESTRATOR_PASSWORD: '"${COPYDESK_ORCHESTRATOR_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_BUDGET_PASSWORD: '"${COPYDESK_BUDGET_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_LIBRARIAN_PASSWORD: '"${COPYDESK_LIBRARIAN_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_EDITOR_PASSWORD: '"${COPYDESK_EDITOR_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_CHECKER_PASSWORD: '"${COPYDESK_CHECKER_PASSWORD:?run deploy/make-secrets.sh}"'
      COPYDESK_GATEWAY_PASSWORD: '"${COPYDESK_GATEWAY_PASSWORD:?run deploy/make-secrets.sh}"'
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

  orchestrator:
    <<: *service
    # The others use the image that this builds.
    build: {context: ., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [serve, orchestrator]
    depends_on:
      nats: {condition: service_healthy}
    environment:
      <<: *settings
      COPYDESK_NATS_USER: orchestrator
      COPYDESK_NATS_PASSWORD: ${COPYDESK_ORCHESTRATOR_PASSWORD:?run deploy/make-secrets.sh}

  budget:
    <<: *service
    command: [serve, budget]
    environment:
      <<: *settings
      COPYDESK_NATS_USER: budget
      COPYDESK_NATS_PASSWORD: ${COPYDESK_BUDGET_PASSWORD:?run deploy/make-secrets.sh}

  librarian:
    <<: *service
    command: [serve, librarian]
    # What it has read. Replicas share it, and it can be removed at any time.
    volumes: ["cache:/var/cache/copydesk"]
    environment:
      <<: [*settings, *model]
      COPYDESK_NATS_USER: librarian
      COPYDESK_NATS_PASSWORD: ${COPYDESK_LIBRARIAN_PASSWORD:?run deploy/make-secrets.sh}

  editor:
    <<: *service
    command: [serve, editor]
    environment:
      <<: [*settings, *model, *other-models]
      COPYDESK_NATS_USER: editor
      COPYDESK_NATS_PASSWORD: ${COPYDESK_EDITOR_PASSWORD:?run deploy/make-secrets.sh}

  checker:
    <<: *service
    command: [serve, checker]
    environment:
      <<: [*settings, *model, *other-models]
      COPYDESK_NATS_USER: checker
      COPYDESK_NATS_PASSWORD: ${COPYDESK_CHECKER_PASSWORD:?run deploy/make-secrets.sh}

  gateway:
    <<: *service
    command: [serve, gateway]
    ports: ["127.0.0.1:8040:8040"]
    environment:
      <<: *settings
      COPYDESK_NATS_USER: gateway
      COPYDESK_NATS_PASSWORD: ${COPYDESK_GATEWAY_PASSWORD:?run deploy/make-secrets.sh}
      COPYDESK_GATEWAY_HOST: 0.0.0.0
      COPYDESK_GATEWAY_PORT: "8040"
      COPYDESK_GATEWAY_TOKEN: ${COPYDESK_GATEWAY_TOKEN:?run deploy/make-secrets.sh}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8040/healthz')"]

  # docker compose run --rm cli doctor
  cli:
    <<: *container
    profiles: [cli]
    command: [doctor]
    environment:
      <<: [*settings, *model, *other-models]
      COPYDESK_NATS_USER: operator
      COPYDESK_NATS_PASSWORD: ${COPYDESK_OPERATOR_PASSWORD:?run deploy/make-secrets.sh}

volumes:
  nats:
  cache:
