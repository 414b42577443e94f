# Prometheus alert rules: list this file under `rule_files`. The thresholds are starting points.
groups:
  - name: news-agent
    rules:
      - alert: NewsAgentDatabaseDown
        expr: news_agent_store_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database, and accepts no run."

      - alert: NewsAgentRunsFailing
        expr: |
          sum(increase(news_agent_runs_total{status="failed"}[10m]))
            / sum(increase(news_agent_runs_total[10m])) > 0.1
          and sum(increase(news_agent_runs_total{status="failed"}[10m])) >= 3
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of runs fail. /admin/status has the causes."

      - alert: NewsAgentQueueStuck
        expr: max(news_agent_queue_oldest_seconds) > 30
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Runs wait for a worker. Add a replica, or raise NEWS_AGENT_MAX_RUNNING.

      - alert: NewsAgentModelFailing
        expr: max by (model) (news_agent_model_breaker_open) == 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.model }} keeps failing, so runs fall back to rules and extracts."

      - alert: NewsAgentToolsDown
        expr: news_agent_mcp_server_up == 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the MCP server {{ $labels.server }}."

      - alert: NewsAgentProviderFailing
        expr: |
          sum by (provider) (rate(news_agent_provider_searches_total{outcome!="ok"}[15m]))
            / sum by (provider) (rate(news_agent_provider_searches_total[15m])) > 0.5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "Most searches at {{ $labels.provider }} fail."

      - alert: NewsAgentFirstTextSlow
        expr: |
          histogram_quantile(
            0.95, sum by (le) (rate(news_agent_first_text_seconds_bucket{kind="chat"}[10m]))
          ) > 20
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One question in twenty waits over 20 s for its first text.

      - alert: NewsAgentReplicasDying
        expr: sum(increase(news_agent_takeovers_total{cause="process_gone"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: A replica died or froze, and its runs were taken over.

      - alert: NewsAgentManyUnsupportedSentences
        expr: |
          sum(increase(news_agent_verdicts_total{verdict="unsupported"}[1h]))
            / sum(increase(news_agent_verdicts_total[1h])) > 0.2
          and sum(increase(news_agent_verdicts_total[1h])) >= 100
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Over a fifth of sentences fail their check. Has the model changed?
