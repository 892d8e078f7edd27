#!/bin/sh
# Usage: get-cluster-server.sh DIR
# Puts Debian 13's nats-server, which is new enough for a cluster, into DIR. It needs no root.
set -eu
mkdir -p "$1"
target=$(cd "$1" && pwd)
[ ! -x "$target/nats-server" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main" >sources.list
set -- -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)"
apt-get "$@" update
apt-get "$@" download nats-server
dpkg -x nats-server_*.deb unpacked
cp unpacked/usr/sbin/nats-server "$target/"
