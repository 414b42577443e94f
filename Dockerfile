# One image for both programs: `news-agent serve` (the default) and `news-tools --http`.
FROM python:3.11-slim-bookworm AS base

FROM base AS build
RUN python -m venv /opt/venv
WORKDIR /src
COPY . .
ARG EXTRAS=exports
# pip compiles the bytecode, which halves the time to start.
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/venv/bin/pip install --compile --disable-pip-version-check -c requirements.txt ".[$EXTRAS]"

FROM base
# Exports need fonts for every script. The base image comes without the standard library's bytecode.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && python -m compileall -q -x '/(site-packages|tests?)/' /usr/local/lib/python3.11 \
    && useradd --uid 10001 --home-dir /home/news --create-home news-agent \
    && install -d -o news-agent -g news-agent /data
COPY --from=build /opt/venv /opt/venv

ENV PATH=/opt/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NEWS_AGENT_HOST=0.0.0.0 \
    NEWS_AGENT_PORT=8080 \
    NEWS_AGENT_DATA_DIR=/data \
    NEWS_TOOLS_CACHE_DIR=/data/cache
USER 10001
WORKDIR /home/news
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['NEWS_AGENT_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["news-agent", "serve"]
