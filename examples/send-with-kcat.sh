#!/bin/sh
# Sends a gang of four with kcat, and prints its events until the last one.
# Usage: send-with-kcat.sh [BOOTSTRAP]
set -eu

bootstrap=${1:-127.0.0.1:9092}
id=kcat-$(date +%s)-$$

# kcat sends one record for each line.
# shellcheck disable=SC2016 # The task's shell expands the variable.
printf '{"id": "%s", "tasks": 4, "command": "echo hello from rank $RANK"}\n' "$id" |
  kcat -b "$bootstrap" -P -t muster.jobs -k "$id" -H muster-user="$(id -un)"

events() {
  kcat -b "$bootstrap" -C -q -e -t muster.events -X isolation.level=read_committed | grep "\"subject\":\"$id\""
}

tries=0
until events | grep -Eq '"type":"muster\.job\.(succeeded|failed|cancelled)"'; do
  if [ $((tries += 1)) -gt 60 ]; then
    echo "$id has not ended; if it was refused, muster.rejected says why" >&2
    exit 1
  fi
  sleep 1
done
events
