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

add_secret() { # name, random bytes, what comes before them
    [ -z "$(setting "$1")" ] || return 0
    [ -z "$(tail -c 1 .env)" ] || printf '%b' "$line_end" >>.env
    secret=$(od -An -N"$2" -tx1 /dev/urandom | tr -d ' \n')
    printf '%s=%s%b' "$1" "${3:-}$secret" "$line_end" >>.env
    echo "Wrote a new $1 to .env."
}

(umask 077 && touch .env)
chmod 600 .env
tr -d '\000' <.env | cmp -s - .env || fail '.env seems to be UTF-16. Compose needs it saved as UTF-8.'
line_end='\n'
if grep -q "$(printf '\r')" .env; then line_end='\r\n'; fi

add_secret POSTGRES_PASSWORD 24
add_secret NEWS_TOOLS_TOKEN 24
add_secret NEWS_GATEWAY_SECRET 24
[ -n "$(setting NEWS_GATEWAY_KEYS_FILE)" ] || add_secret NEWS_GATEWAY_KEYS 24 me:

if [ -n "$(setting OAUTH2_PROXY_OIDC_ISSUER_URL)" ]; then
    setting COMPOSE_PROFILES | grep -q sign-in || fail 'Sign-in needs COMPOSE_PROFILES=sign-in in .env.'
    for name in NEWS_AGENT_PUBLIC_URL OAUTH2_PROXY_CLIENT_ID OAUTH2_PROXY_EMAIL_DOMAINS; do
        [ -n "$(setting $name)" ] || fail "Sign-in needs $name in .env."
    done
    # It is an AES key, and oauth2-proxy refuses other lengths.
    [ -n "$(setting OAUTH2_PROXY_COOKIE_SECRET_FILE)" ] || add_secret OAUTH2_PROXY_COOKIE_SECRET 16
fi

docker compose version >/dev/null 2>&1 ||
    fail '`make up` needs Docker with its compose plug-in. `make run` needs only Python.'
# Docker would make them, for root. A container's user can read its own folder of secrets, and on
# the host the folder above keeps others out.
(umask 022 && mkdir -p config secrets/agent secrets/gateway secrets/sign-in secrets/tools)
chmod 700 secrets
docker compose up --build --detach --wait

scheme=http
[ -z "$(setting NEWS_GATEWAY_TLS)" ] || scheme=https
url=$scheme://$(docker compose port gateway 8080 | head -n 1 | sed 's/^0\.0\.0\.0/127.0.0.1/')
key=$(setting NEWS_GATEWAY_KEYS | sed 's/,.*//; s/.*://' | tr -d '[:space:]')
[ -z "$(setting NEWS_GATEWAY_KEYS_FILE)" ] || key=YOUR_KEY
cat <<END

News Agent is listening on $url. \`docker compose down\` stops it, and keeps its data.

Ask it something:
  curl -N $url/news-agent-async/ -H 'Authorization: Bearer $key' -H 'Content-Type: application/json' -d '{"thread_id": "1", "query": "What is the latest on the world economy?"}'
END
