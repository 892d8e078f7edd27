#!/bin/sh
# Give each password and token that is missing or empty in .env a random value. Other lines stay as they are.
set -eu
umask 077
example="$(dirname "$0")/../.env.example"
file="${1:-.env}"
[ -f "$file" ] || cat "$example" >"$file"
chmod 600 "$file"

for name in $(sed -nE 's/^(COPYDESK_[A-Z]+_(PASSWORD|TOKEN))=$/\1/p' "$example"); do
    if ! grep -Eq "^(export )?$name=[^[:space:]]" "$file"; then
        # It starts with a letter, since nats-server reads a leading digit as the start of a number.
        secret="s$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
        awk -v name="$name" '$0 !~ "^(export )?" name "="' "$file" >"$file.new"
        echo "$name=$secret" >>"$file.new"
        mv "$file.new" "$file"
    fi
done
echo "The secrets are in $file."
