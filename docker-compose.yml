# The production stack. `make up` writes its secrets to .env and starts it: see docs/deploying.md.
name: news-agent

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # It rotates.

x-confined: &confined
  <<: *service
  init: true
  read_only: true
  tmpfs: ["/tmp"]
  cap_drop: [ALL]

x-agent: &agent
  <<: *confined
  build: &image
    context: .
    args:
      EXTRAS: ${NEWS_IMAGE_EXTRAS:-exports}
  networks: [front, database, tools]
  # For a model server on the host. Docker Desktop has this name already.
  extra_hosts: ["host.docker.internal:host-gateway"]
  volumes: ["./config:/home/news/config:ro", "./secrets/agent:/secrets:ro"]
  env_file: .env
  environment:
    NEWS_AGENT_HOST: 0.0.0.0
    NEWS_AGENT_PORT: "8080"
    NEWS_AGENT_DATA_DIR: /tmp/news-agent
    NEWS_AGENT_GATEWAY_SECRET: &gateway-secret ${NEWS_GATEWAY_SECRET:?run make up, which writes it to .env}
    NEWS_AGENT_GROUPS_HEADER: X-User-Groups
    NEWS_AGENT_AUTHORIZATION_SERVER: ${NEWS_AGENT_AUTHORIZATION_SERVER:-${OAUTH2_PROXY_OIDC_ISSUER_URL:-}}
    MCP_URI: http://tools:8000/mcp
    NEWS_TOOLS_TOKEN: &tools-token ${NEWS_TOOLS_TOKEN:?run make up, which writes it to .env}
    POSTGRES_CHECKPOINTER_URI: postgresql://news@postgres/news
    # Apart from the URI, where it would need percent-encoding.
    PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?run make up, which writes it to .env}
    # These secrets in .env belong to other containers. An empty value counts as unset.
    NEWS_GATEWAY_KEYS: ""
    OAUTH2_PROXY_CLIENT_SECRET: ""
    OAUTH2_PROXY_COOKIE_SECRET: ""
    NEWS_TOOLS_TOKEN_OLD: ""
    TAVILY_API_KEY: ""
    BRAVE_API_KEY: ""
    NEWS_TOOLS_PROXY: ""
  # NEWS_AGENT_SHUTDOWN_SECONDS, and time to hand over what is left.
  stop_grace_period: 25s
  depends_on:
    postgres: { condition: service_healthy }
    tools: { condition: service_healthy }

services:
  gateway:
    <<: *confined
    image: nginxinc/nginx-unprivileged:1.30-alpine
    entrypoint: ["sh", "/deploy/gateway.sh"]
    command: []
    networks: [front]
    ports: ["${NEWS_GATEWAY_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["./deploy:/deploy:ro", "./secrets/gateway:/secrets:ro"]
    environment:
      NEWS_GATEWAY_KEYS:
      NEWS_GATEWAY_KEYS_FILE:
      NEWS_GATEWAY_GROUPS:
      NEWS_GATEWAY_SECRET: *gateway-secret
      NEWS_GATEWAY_SECRET_FILE:
      NEWS_GATEWAY_REPLICAS: agent-1:8080,agent-2:8080
      NEWS_GATEWAY_RESOLVER: system
      NEWS_GATEWAY_SIGN_IN: ${OAUTH2_PROXY_OIDC_ISSUER_URL:+sign-in:4180}
      NEWS_GATEWAY_BALANCERS:
      NEWS_GATEWAY_RATE:
      NEWS_GATEWAY_CONNECTIONS:
      NEWS_GATEWAY_TLS:
      NEWS_AGENT_CORS_ORIGINS:
      NEWS_AGENT_PUBLIC_URL:
      NEWS_AGENT_MAX_BODY_BYTES:
      NEWS_AGENT_MAX_DOCUMENT_BYTES:
    healthcheck:
      test: ["CMD", "nc", "-z", "127.0.0.1", "8080"]
      interval: 5s
    stop_grace_period: 15s
    depends_on:
      agent-1: { condition: service_healthy }
      agent-2: { condition: service_healthy }

  # Started by COMPOSE_PROFILES=sign-in.
  sign-in:
    <<: *confined
    profiles: [sign-in]
    build: deploy/sign-in
    networks: [front]
    volumes: ["./secrets/sign-in:/secrets:ro"]
    environment:
      OAUTH2_PROXY_REDIRECT_URL: ${NEWS_AGENT_PUBLIC_URL:-}/oauth2/callback
      OAUTH2_PROXY_OIDC_ISSUER_URL:
      OAUTH2_PROXY_CLIENT_ID:
      OAUTH2_PROXY_CLIENT_SECRET:
      OAUTH2_PROXY_CLIENT_SECRET_FILE:
      OAUTH2_PROXY_COOKIE_SECRET:
      OAUTH2_PROXY_COOKIE_SECRET_FILE:
      OAUTH2_PROXY_COOKIE_EXPIRE:
      OAUTH2_PROXY_EMAIL_DOMAINS:
      OAUTH2_PROXY_ALLOWED_GROUPS:
      OAUTH2_PROXY_SCOPE:
      OAUTH2_PROXY_OIDC_EMAIL_CLAIM:
      OAUTH2_PROXY_OIDC_GROUPS_CLAIM:
      OAUTH2_PROXY_OIDC_EXTRA_AUDIENCES:

  # Two services, not one with two replicas, so that each can be replaced while the other serves.
  agent-1: *agent
  agent-2: *agent

  tools:
    <<: *confined
    build: *image
    command: ["news-tools", "--http", "--host", "0.0.0.0", "--port", "8000"]
    networks: [tools]
    volumes: ["tools-cache:/data", "./config:/home/news/config:ro", "./secrets/tools:/secrets:ro"]
    # It reads strangers' pages, so it gets its own settings from .env and nothing else.
    environment:
      NEWS_TOOLS_TOKEN: *tools-token
      NEWS_TOOLS_TOKEN_OLD:
      NEWS_TOOLS_PROVIDERS:
      NEWS_TOOLS_PROVIDER_SECONDS:
      NEWS_TOOLS_SEARCH_SECONDS:
      NEWS_TOOLS_RATES:
      NEWS_TOOLS_LEARNING:
      NEWS_TOOLS_TAVILY_URL:
      TAVILY_API_KEY:
      TAVILY_API_KEY_FILE:
      NEWS_TOOLS_GDELT_URL:
      NEWS_TOOLS_BRAVE_URL:
      BRAVE_API_KEY:
      BRAVE_API_KEY_FILE:
      NEWS_TOOLS_SEARXNG_URL:
      NEWS_TOOLS_FEEDS:
      NEWS_TOOLS_ARCHIVE:
      NEWS_TOOLS_DATE_ORDER:
      NEWS_TOOLS_CREDIBILITY:
      NEWS_TOOLS_ALLOW_NETWORKS:
      NEWS_TOOLS_PROXY:
      NEWS_TOOLS_PROXY_FILE:
      NEWS_TOOLS_USER_AGENT:
      NEWS_TOOLS_MAX_PAGE_BYTES:
      NEWS_TOOLS_MAX_REDIRECTS:
      NEWS_TOOLS_PAGE_SECONDS:
      NEWS_TOOLS_PARSE_SECONDS:
      NEWS_TOOLS_PARSERS:
      NEWS_TOOLS_REQUESTS_PER_HOST:
      NEWS_TOOLS_CACHE_MEGABYTES:
      NEWS_TOOLS_SEARCH_CACHE_SECONDS:
      NEWS_TOOLS_PAGE_CACHE_SECONDS:
      NEWS_TOOLS_LOG_LEVEL:
      NEWS_TOOLS_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      OTEL_TRACES_SAMPLER:
      OTEL_TRACES_SAMPLER_ARG:
    healthcheck:
      test: ["CMD", "python", "-c", "import http.client; c = http.client.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
      interval: 5s
      start_period: 60s

  postgres:
    <<: *service
    image: postgres:17-alpine
    networks: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    # A failed statement would be logged with its values: questions and page text.
    command: ["postgres", "-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"]
    environment:
      POSTGRES_USER: news
      POSTGRES_PASSWORD: *postgres-password
    healthcheck:
      # Over TCP, which is closed while the image is still creating the database.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "news"]
      interval: 5s
      start_period: 60s
    stop_grace_period: 60s

networks:
  front:
  tools:
  database:
    internal: true

volumes:
  postgres:
  tools-cache:
