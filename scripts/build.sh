#!/bin/bash
# Configures and builds, showing progress and problems in place of cmake's log:
# build.sh FOLDER JOBS "TARGETS" [CMAKE OPTION...]
set -euo pipefail
folder=$1 jobs=$2 targets=$3
shift 3
unset MAKEFLAGS MAKELEVEL # of a make that called this, whose jobs are not the compiler's

show_progress() {
    local line percent shown=0
    while IFS= read -r line; do
        if [[ $line =~ ^\[\ *([0-9]+)%\] ]]; then
            percent=${BASH_REMATCH[1]}
            if [ -t 1 ]; then
                printf '\rBuilding in %s: %d%%\r' "$folder" "$percent"
            elif ((percent / 25 > shown / 25 && percent < 100 && SECONDS >= 5)); then
                echo "Building in $folder: $percent%"
                shown=$percent
            fi
        elif [[ $line != "-- "* ]]; then
            echo "$line"
        fi
    done
    [ ! -t 1 ] || printf '\033[K'
}

echo "Building in $folder"
cmake -S . -B "$folder" --log-level=WARNING -DCMAKE_TARGET_MESSAGES=OFF --no-warn-unused-cli "$@" >/dev/null
# shellcheck disable=SC2086
cmake --build "$folder" -j "$jobs" ${targets:+--target $targets} | show_progress
