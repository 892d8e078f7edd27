#!/bin/sh
# Usage: check-wheels.sh UV
# Fails if a locked package would need a compiler on a supported platform. It installs nothing.
set -eu
uv=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

resolve() {
    echo "Wheels for $1, Python $2"
    grep -Ev "^(${3:-none})==" requirements.lock >"$work/requirements.txt"
    MACOSX_DEPLOYMENT_TARGET=14.0 "$uv" pip install -q --dry-run --no-deps --only-binary :all: --python .venv \
        --target "$work/none" --python-platform "$1" --python-version "$2" -r "$work/requirements.txt"
}

for python in 3.11 3.14; do
    resolve x86_64-manylinux_2_36 $python
    resolve aarch64-manylinux_2_36 $python
    resolve aarch64-apple-darwin $python
    # The makers of these build no wheels for an Intel Mac, where the manual asks for Rust.
    resolve x86_64-apple-darwin $python 'bcrypt|cryptography|text2num'
done
