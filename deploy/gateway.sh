#!/bin/sh
# Completes nginx.conf from the environment and runs nginx. Arguments go to nginx: -t only checks.
set -euf
export LC_ALL=C

fail() {
    echo "gateway: $*" >&2
    exit 2
}

# Nothing reaches the configuration unchecked. The value stays out of the message: it may be secret.
check() { # value, pattern, message
    printf '%s\n' "$1" | tr '\n' '\001' | grep -Eqx "($2)$(printf '\001')" || fail "$3"
}

trimmed() { printf '%s\n' "$1" | sed 's/^[[:space:]]*//; s/[[:space:]]*$//'; }

each() { # comma-separated list, function
    printf '%s\n' "$1" | tr ',' '\n' | while read -r item; do
        item=$(trimmed "$item")
        [ -z "$item" ] || "$2" "$item"
    done
}

number() { # value, name
    check "$1" '[1-9][0-9]{0,11}' "$2 must be a whole number above 0."
    echo "$1"
}

token='[A-Za-z0-9._~+/=-]{16,200}'
token_rule='16 to 200 letters, digits or ._~+/=-'

key_line() {
    check "$1" '.+:.+' 'NEWS_GATEWAY_KEYS: expected user:key,user:key.'
    user=$(trimmed "${1%:*}")
    key=$(trimmed "${1##*:}")
    check "$key" "$token" "NEWS_GATEWAY_KEYS: write user:key, with a key of $token_rule"
    check "$user" '[^"$\[:cntrl:]]{1,200}' 'NEWS_GATEWAY_KEYS: a user may not contain " $ or \.'
    printf '"~^\\Q%s\\E$" "%s";\n' "$key" "$user"
}

origin_line() {
    if [ "$1" = '*' ]; then
        echo 'default $http_origin;'
        return
    fi
    check "${1%/}" '[A-Za-z][A-Za-z0-9+.-]*://[][A-Za-z0-9._:-]+' \
        "NEWS_AGENT_CORS_ORIGINS: $1 is not an origin such as https://app.example.com."
    printf '"~*^\\Q%s\\E$" $http_origin;\n' "${1%/}"
}

replica_lines() {
    check "$1" '[][A-Za-z0-9._:-]+:[0-9]+' "NEWS_GATEWAY_REPLICAS: $1 is not host:port."
    echo "server $1 max_fails=1 fail_timeout=2s;"
    # When all have failed of late, try them anyway: the first to recover serves at once.
    echo "server $1 max_fails=0 backup;"
}

secret=$(trimmed "${NEWS_GATEWAY_SECRET:-}")
check "$secret" "$token" "NEWS_GATEWAY_SECRET must be set to $token_rule"
listen=${NEWS_GATEWAY_LISTEN:-8080}
check "$listen" '([][A-Za-z0-9.:-]+:)?[0-9]+' 'NEWS_GATEWAY_LISTEN must be port or address:port.'
rate=$(number "${NEWS_GATEWAY_RATE:-20}" NEWS_GATEWAY_RATE)
connections=$(number "${NEWS_GATEWAY_CONNECTIONS:-200}" NEWS_GATEWAY_CONNECTIONS)
body_bytes=$(number "${NEWS_AGENT_MAX_BODY_BYTES:-1048576}" NEWS_AGENT_MAX_BODY_BYTES)

tls=""
if [ -n "${NEWS_GATEWAY_TLS:-}" ]; then
    check "$NEWS_GATEWAY_TLS" '/[^"$\[:cntrl:]]+' 'NEWS_GATEWAY_TLS must be an absolute path.'
    listen="$listen ssl"
    tls="ssl_protocols TLSv1.2 TLSv1.3;
ssl_certificate \"$NEWS_GATEWAY_TLS/fullchain.pem\";
ssl_certificate_key \"$NEWS_GATEWAY_TLS/privkey.pem\";"
fi

# Workers may be another user's, and need a way to their folder for large bodies.
folder=${TMPDIR:-/tmp}/news-gateway
umask 077
mkdir -p "$folder"
[ -O "$folder" ] || fail "$folder belongs to another user. Remove it, or set TMPDIR."
chmod 711 "$folder"
cat "$(dirname "$0")/nginx.conf" >"$folder/nginx.conf"
cd "$folder"

each "${NEWS_GATEWAY_KEYS:-}" key_line >keys.conf
[ -s keys.conf ] || fail 'NEWS_GATEWAY_KEYS must be set to user:key,user:key.'
[ -z "$(cut -d ' ' -f 1 keys.conf | sort | uniq -d)" ] || fail 'NEWS_GATEWAY_KEYS has a key twice.'
each "${NEWS_AGENT_CORS_ORIGINS:-}" origin_line >origins.conf
each "${NEWS_GATEWAY_REPLICAS:-}" replica_lines >replicas.conf
[ -s replicas.conf ] || fail 'NEWS_GATEWAY_REPLICAS must be set to host:port,host:port.'

cat >zones.conf <<END
limit_req_zone \$caller zone=requests:10m rate=${rate}r/s;
limit_conn_zone \$caller zone=connections:10m;
END
cat >server.conf <<END
listen $listen;
$tls
set \$gateway_secret "$secret";
client_max_body_size $body_bytes;
limit_req zone=requests burst=$((rate * 10)) nodelay;
limit_conn connections $connections;
END

PATH=$PATH:/usr/sbin
exec nginx -e stderr -p "$folder" -c "$folder/nginx.conf" "$@"
