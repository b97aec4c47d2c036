#!/bin/sh
# Stores what generate.c prints: generate.sh PROGRAM. A file that is fresh keeps its date, and causes no rebuild.
set -eu

for path in $("$1"); do
    text=$("$1" "$path")
    case "$path" in *.[ch]) text=$(printf '%s\n' "$text" | clang-format --assume-filename="$path") ;; esac
    printf '%s\n' "$text" | cmp -s - "$path" || { printf '%s\n' "$text" >"$path" && echo "Wrote $path"; }
done
