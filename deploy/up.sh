#!/bin/sh
# `make up`: adds the secrets that .env lacks, starts the stack, and prints a request to paste.
set -eu
export LC_ALL=C
cd "$(dirname "$0")/.."

fail() {
    echo "$*" >&2
    exit 2
}

# As compose reads it: from the environment, else from the last line that names it.
setting() {
    printenv "$1" | grep . && return
    tr -d '\r' <.env | sed "1s/^$(printf '\357\273\277')//" |
        sed -En "s/^[[:space:]]*(export[[:space:]]+)?$1[[:space:]]*[=:]//p" | tail -n 1 |
        sed -E "s/[[:space:]]#.*//; s/^[[:space:]\"']*//; s/[[:space:]\"']*\$//"
}

add_secret() { # name, what comes before the secret
    [ -z "$(setting "$1")" ] || return 0
    [ -z "$(tail -c 1 .env)" ] || printf '%b' "$line_end" >>.env
    secret=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
    printf '%s=%s%b' "$1" "${2:-}$secret" "$line_end" >>.env
    echo "Wrote a new $1 to .env."
}

(umask 077 && touch .env)
chmod 600 .env
tr -d '\000' <.env | cmp -s - .env || fail '.env seems to be UTF-16. Compose needs it saved as UTF-8.'
line_end='\n'
if grep -q "$(printf '\r')" .env; then line_end='\r\n'; fi

add_secret POSTGRES_PASSWORD
add_secret NEWS_TOOLS_TOKEN
add_secret NEWS_GATEWAY_SECRET
add_secret NEWS_GATEWAY_KEYS me:

docker compose version >/dev/null 2>&1 ||
    fail '`make up` needs Docker with its compose plug-in. `make run` needs only Python.'
mkdir -p config # Docker would make it, for root.
docker compose up --build --detach --wait

scheme=http
[ -z "$(setting NEWS_GATEWAY_TLS)" ] || scheme=https
url=$scheme://$(docker compose port gateway 8080 | head -n 1 | sed 's/^0\.0\.0\.0/127.0.0.1/')
key=$(setting NEWS_GATEWAY_KEYS | sed 's/,.*//; s/.*://' | tr -d '[:space:]')
cat <<END

News Agent is listening on $url. \`docker compose down\` stops it, and keeps its data.

Ask it something:
  curl -N $url/news-agent-async/ -H 'Authorization: Bearer $key' -H 'Content-Type: application/json' -d '{"thread_id": "1", "query": "What is the latest on the world economy?"}'
END
