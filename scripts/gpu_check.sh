#!/bin/bash
# Builds the CUDA back end without a network, and checks and times it: gpu_check.sh BUILD DEPS PYTHON [CASE FILE...]
# Time on such a machine is scarce, so the checks run side by side, and the benchmark runs even if one failed.
set -uo pipefail

build=$1 deps=$2 python=$3
shift 3
logs=$build/logs
rm -rf "$logs" && mkdir -p "$logs"

# Keeps the whole output in $logs, and shows its end.
step() {
    local name=$1 started=$SECONDS verdict=passed
    shift
    "$@" >"$logs/$name.log" 2>&1 || { verdict=FAILED && echo "$name" >>"$logs/failed"; }
    printf '== %s %s in %d s\n%s\n' "$name" $verdict $((SECONDS - started)) \
        "$(grep -v -e '^passed' -e '^    refused, as expected' "$logs/$name.log" | tail -n "${shown:-4}")"
}
compile() {
    cmake -S . -B "$build" --log-level=WARNING -DOPSMITH_CUDA=ON -DOPSMITH_ACLNN=OFF -DOPSMITH_PYTHON=ON \
        -DCMAKE_PREFIX_PATH="$(realpath -m "$deps")" -DPython_EXECUTABLE="$(command -v "$python")" &&
        cmake --build "$build" -j "$(nproc)" >"$logs/make.log" &&
        mkdir -p "$build/package" && cp -R python/opsmith "$build/package" &&
        cp "$build"/python/*.so "$build/libopsmith_cuda.so" "$build/package/opsmith"
}

shown=40 step build compile
[ ! -e "$logs/failed" ] || exit 1

export PYTHONPATH=$build/package OPSMITH_BUILD=$build
run=("$build/opsmith" run --target cuda --failures "$build/failures")
tests=("$python" -m pytest -q -p no:cacheprovider tests/cuda/test_on_gpu.py)
sanitize=(compute-sanitizer --target-processes all --error-exitcode 1)

step suite "${run[@]}" --json "$build/suite.json" &
{ # These two need the most memory, so they take turns.
    [ $# = 0 ] || step cases "${run[@]}" --json "$build/cases.json" "$@"
    step python "${tests[@]}"
} &
for tool in memcheck racecheck synccheck; do
    step $tool "${sanitize[@]}" --tool $tool "${run[@]}" --max-elements 2^16 -rn 400 --no-shrink &
done
for tool in memcheck initcheck; do
    PYTORCH_NO_CUDA_MEMORY_CACHING=1 step $tool-python "${sanitize[@]}" --tool $tool "${tests[@]}" -k any_layout &
done
wait
shown=100 step benchmark "$python" -m bench.gpu

[ ! -e "$logs/failed" ] || { echo "Failed: $(xargs <"$logs/failed"). See $logs." && exit 1; }
