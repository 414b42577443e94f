#!/bin/sh
# Completes nginx.conf from the environment and runs nginx. Arguments go to nginx: -t only checks,
# and `-s reload` has the running gateway take new keys and a new secret, dropping no request.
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

# NAME, or in its place the file that NAME_FILE names, less blank lines and # comments.
secret() { # name
    if ! file=$(printenv "$1_FILE") || [ -z "$file" ]; then
        printenv "$1" || true
        return
    fi
    { [ -f "$file" ] && [ -r "$file" ]; } || fail "$1_FILE: $file is not a file that can be read."
    tr -d '\000' <"$file" | cmp -s - "$file" || fail "$1_FILE: save $file as UTF-8."
    sed -E "1s/^$(printf '\357\273\277')//; s/(^|[[:space:]])#.*//; /^[[:space:]]*\$/d" "$file"
}

name='[^"$\[:cntrl:]]{1,200}'
token='[A-Za-z0-9._~+/=-]{16,200}'
token_rule='16 to 200 letters, digits or ._~+/=-'

key_line() {
    check "$1" '.+:.+' 'NEWS_GATEWAY_KEYS: expected user:key,user:key.'
    user=$(trimmed "${1%:*}")
    key=$(trimmed "${1##*:}")
    check "$key" "$token" "NEWS_GATEWAY_KEYS: write user:key, with a key of $token_rule"
    check "$user" "$name" 'NEWS_GATEWAY_KEYS: a user may not contain " $ or \.'
    printf '"~^\\Q%s\\E$" "%s";\n' "$key" "$user"
}

membership() {
    check "$1" "$name:$name" 'NEWS_GATEWAY_GROUPS: expected user:group,user:group, with no " $ or \.'
    printf '%s\t%s\n' "$(trimmed "${1%:*}")" "$(trimmed "${1##*:}")"
}

balancer() {
    check "$1" '[0-9A-Fa-f.:]+(/[0-9]+)?' \
        "NEWS_GATEWAY_BALANCERS: $1 is not an address or a network such as 10.0.0.0/24."
    echo "$1"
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

host_port='[][A-Za-z0-9._:-]+:[0-9]+'

replica_lines() {
    check "$1" "$host_port" "NEWS_GATEWAY_REPLICAS: $1 is not host:port."
    echo "server $1 max_fails=1 fail_timeout=2s $resolve;"
    # When all have failed of late, try them anyway: the first to recover serves at once.
    echo "server $1 max_fails=0 backup $resolve;"
}

keys=$(secret NEWS_GATEWAY_KEYS)
gateway_secret=$(secret NEWS_GATEWAY_SECRET)
gateway_secret=$(trimmed "$gateway_secret")
check "$gateway_secret" "$token" "NEWS_GATEWAY_SECRET must be set to $token_rule"
listen=${NEWS_GATEWAY_LISTEN:-8080}
check "$listen" '([][A-Za-z0-9.:-]+:)?[0-9]+' 'NEWS_GATEWAY_LISTEN must be port or address:port.'
rate=$(number "${NEWS_GATEWAY_RATE:-20}" NEWS_GATEWAY_RATE)
connections=$(number "${NEWS_GATEWAY_CONNECTIONS:-200}" NEWS_GATEWAY_CONNECTIONS)
body_bytes=$(number "${NEWS_AGENT_MAX_BODY_BYTES:-1048576}" NEWS_AGENT_MAX_BODY_BYTES)
document_bytes=$(number "${NEWS_AGENT_MAX_DOCUMENT_BYTES:-20971520}" NEWS_AGENT_MAX_DOCUMENT_BYTES)
memberships=$(each "${NEWS_GATEWAY_GROUPS:-}" membership)
balancers=$(each "${NEWS_GATEWAY_BALANCERS:-}" balancer)

public_url=$(trimmed "${NEWS_AGENT_PUBLIC_URL:-}")
check "$public_url" '(https?://[][A-Za-z0-9._:-]+(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?)?' \
    'NEWS_AGENT_PUBLIC_URL must be an address such as https://example.com/news.'
origin=$(echo "$public_url" | cut -d / -f 1-3)
prefix=${public_url#"$origin"}
prefix=${prefix%/}

sign_in=off
if [ -n "${NEWS_GATEWAY_SIGN_IN:-}" ]; then
    sign_in=on
    check "$NEWS_GATEWAY_SIGN_IN" "$host_port" 'NEWS_GATEWAY_SIGN_IN must be host:port.'
    # oauth2-proxy's callback is this address with a path after it.
    check "$public_url" '.*[^/]' 'Sign-in needs NEWS_AGENT_PUBLIC_URL, with no slash at its end.'
fi

resolver=${NEWS_GATEWAY_RESOLVER:-}
if [ "$resolver" = system ]; then
    resolver=$(awk '$1 == "nameserver" { print ($2 ~ /:/ ? "[" $2 "]" : $2); exit }' /etc/resolv.conf)
fi
check "$resolver" '[][A-Za-z0-9._:-]*' 'NEWS_GATEWAY_RESOLVER must be system, or a DNS server.'
resolve=${resolver:+resolve}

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

each "$keys" key_line >keys.conf
# A file may be empty, so that the last key can be revoked too.
[ -s keys.conf ] || [ -n "${NEWS_GATEWAY_KEYS_FILE:-}" ] || [ $sign_in = on ] ||
    fail 'NEWS_GATEWAY_KEYS must be set to user:key,user:key.'
[ -z "$(cut -d ' ' -f 1 keys.conf | sort | uniq -d)" ] || fail 'NEWS_GATEWAY_KEYS has a key twice.'
each "${NEWS_AGENT_CORS_ORIGINS:-}" origin_line >origins.conf
each "${NEWS_GATEWAY_REPLICAS:-}" replica_lines >replicas.conf
[ -s replicas.conf ] || fail 'NEWS_GATEWAY_REPLICAS must be set to host:port,host:port.'

printf '%s\n' "$memberships" | awk -F '\t' '
    NF { groups[$1] = groups[$1] "," $2 }
    END { for (user in groups) printf "\"~^\\Q%s\\E$\" \"%s\";\n", user, substr(groups[user], 2) }
' >groups.conf
for network in $balancers; do echo "$network 1;"; done >balancers.conf

if [ $sign_in = on ]; then
    echo "server $NEWS_GATEWAY_SIGN_IN max_fails=0 $resolve;" >sign_in.conf
    printf '"~*^\\|\\Q%s\\E$" 0;\n' "$origin" >own_origin.conf
else
    echo 'server unix:/dev/null down;' >sign_in.conf
    : >own_origin.conf
fi

# A request may come with the prefix or, from a balancer that strips it, without.
: >prefix.conf
: >strip_prefix.conf
if [ -n "$prefix" ]; then
    printf '"~^(?:\\Q%s\\E)+(/.*)$" $1;\n' "$prefix" >prefix.conf
    printf 'if ($uri = %s) { return 302 %s/; }\nrewrite "^(?:\\Q%s\\E)+(/.*)$" $1;\n' \
        "$prefix" "$prefix" "$prefix" >strip_prefix.conf
fi

# Some builds of nginx expect a group called nobody, which Debian lacks.
if [ "$(id -u)" -eq 0 ]; then echo "user nobody $(id -gn nobody);"; fi >user.conf
cat >http.conf <<END
map "" \$sign_in { default $sign_in; }
map "" \$public_url { default "$origin$prefix"; }
map "" \$prefix { default "$prefix"; }
map "" \$gateway_secret { default "$gateway_secret"; }
limit_req_zone \$caller zone=requests:10m rate=${rate}r/s;
limit_req_zone \$caller zone=files:10m rate=$((rate * 10))r/s;
limit_conn_zone \$caller zone=connections:10m;
${resolver:+resolver $resolver valid=2s; resolver_timeout 2s;}
$(for network in $balancers; do echo "set_real_ip_from $network;"; done)
END
cat >server.conf <<END
listen $listen;
$tls
client_max_body_size $body_bytes;
END
cat >user_limits.conf <<END
limit_req zone=requests burst=$((rate * 10)) nodelay;
limit_conn connections $connections;
END
# A page is many files, and a whole office may load it from one address.
echo "limit_req zone=files burst=$((rate * 100)) nodelay;" >file_limits.conf
# The form or JSON round a document may be as large as any other body.
echo "client_max_body_size $((document_bytes + body_bytes));" >upload_limit.conf

PATH=$PATH:/usr/sbin
exec nginx -e stderr -p "$folder" -c "$folder/nginx.conf" "$@"
