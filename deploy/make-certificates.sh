#!/bin/sh
# Write ca.crt, tls.crt and tls.key for the NATS servers, valid for two years.
# Usage: make-certificates.sh FOLDER [MORE-HOST-NAMES]...
# The authority's key is thrown away, so nothing else can ever be signed to join the cluster.
set -eu
folder="${1:?Name a folder for the certificates.}"
shift
if [ -e "$folder/tls.key" ]; then
    echo "$folder already has a key. Name a new folder." >&2
    exit 2
fi
names="DNS:nats,DNS:*.nats.copydesk.svc,DNS:localhost,IP:127.0.0.1"
for name in "$@"; do names="$names,DNS:$name"; done

umask 077
mkdir -p "$folder"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
printf '%s\n' "[authority]" "basicConstraints=critical,CA:TRUE" "keyUsage=critical,keyCertSign" \
    "subjectKeyIdentifier=hash" \
    "[server]" "subjectAltName=$names" "extendedKeyUsage=serverAuth,clientAuth" \
    "authorityKeyIdentifier=keyid" >"$scratch/extensions"

request() {
    openssl ecparam -name prime256v1 -genkey -noout -out "$2"
    openssl req -new -key "$2" -subj "/CN=$1"
}
sign() {
    openssl x509 -req -sha256 -days 730 -extfile "$scratch/extensions" "$@"
}
request "Copydesk authority" "$scratch/ca.key" |
    sign -extensions authority -signkey "$scratch/ca.key" -out "$folder/ca.crt"
request nats "$folder/tls.key" |
    sign -extensions server -CA "$folder/ca.crt" -CAkey "$scratch/ca.key" -set_serial 2 -out "$folder/tls.crt"
chmod 644 "$folder/ca.crt" "$folder/tls.crt"
