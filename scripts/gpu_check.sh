#!/bin/bash
# Builds the CUDA back end without a network, and checks and times it: gpu_check.sh BUILD DEPS PYTHON [CASE FILE...]
# Every step runs even if one before it failed, since time on such a machine is scarce.
set -uo pipefail

build=$1 deps=$2 python=$3
shift 3
failed=""
step() {
    local name=$1 started=$SECONDS
    shift
    echo "== $name"
    "$@" || failed="$failed, $name"
    echo "== $name took $((SECONDS - started)) s"
}
briefly() {
    "$@" | tee -a "$build/check.log" | grep -v -e '^passed' -e '^    refused, as expected' |
        awk 'NR <= 50 { print; next } { last = $0 } END { if (NR > 50) print "...\n" last }'
}
sanitize() {
    local tool=$1 drawn=$2 status=0
    for op in "${@:3}"; do
        briefly compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
            "${run[@]}" --op "$op" --max-elements 2^13 -rn "$drawn" --no-shrink || status=1
    done
    return $status
}
compile() {
    cmake -S . -B "$build" --log-level=WARNING -DOPSMITH_CUDA=ON -DOPSMITH_ACLNN=OFF -DOPSMITH_PYTHON=ON \
        -DCMAKE_PREFIX_PATH="$(realpath -m "$deps")" -DPython_EXECUTABLE="$(command -v "$python")" &&
        cmake --build "$build" -j "$(nproc)" >"$build/build.log" &&
        mkdir -p "$build/package" && cp -R python/opsmith "$build/package" &&
        cp "$build"/python/*.so "$build/libopsmith_cuda.so" "$build/package/opsmith"
}

step build compile
[ -z "$failed" ] || exit 1
: >"$build/check.log"

run=("$build/opsmith" run --target cuda --failures "$build/failures")
step "built-in suite" briefly "${run[@]}" --json "$build/suite.json"
[ $# = 0 ] || step "case files" briefly "${run[@]}" --json "$build/cases.json" "$@"
step memcheck sanitize memcheck 15 masked_select cond_take masked_select_static masked_scatter \
    channel_shuffle pixel_shuffle copy fill_ sqrt signbit cast where
step racecheck sanitize racecheck 25 masked_select channel_shuffle copy
export PYTHONPATH=$build/package OPSMITH_BUILD=$build
step "Python" "$python" tests/cuda/on_gpu.py
step benchmark "$python" -m bench.gpu

[ -z "$failed" ] || { echo "Failed: ${failed#, }" && exit 1; }
