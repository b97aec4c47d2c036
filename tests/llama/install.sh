#!/bin/sh
# Installs llama-cpp-python, unpatched, against an aclnn tree, and builds its operator tests:
# install.sh FOLDER TREE PYTHON. What is already in FOLDER is kept.
set -eu

version=0.3.38
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
if [ ! -e installed ]; then
    "$3" -m venv venv
    venv/bin/pip download -q --no-deps --no-binary llama-cpp-python llama-cpp-python==$version
    tar xf llama_cpp_python-$version.tar.gz
    ln -sfn llama_cpp_python-$version/vendor/llama.cpp source
    echo "Compiling llama.cpp, which takes some minutes"
    CMAKE_ARGS="-DGGML_CANN=ON -DCANN_INSTALL_DIR=$2 -DSOC_TYPE=Ascend910B1 -DLLAVA_BUILD=OFF" \
        venv/bin/pip install -q ./llama_cpp_python-$version -C build-dir="$PWD/build" \
        -C cmake.define.CMAKE_PROJECT_llama_cpp_INCLUDE="$here/unused_parts.cmake"
    ln -sfn venv/lib/python*/site-packages/lib lib
    venv/bin/pip install -q --no-compile -r "$here/requirements.txt"
    c++ -std=c++17 -O1 -w source/tests/test-backend-ops.cpp -Isource/ggml/include -Isource/ggml/src -Llib \
        -lggml -lggml-base -pthread -Wl,-rpath,"$PWD/lib" -Wl,-rpath-link,"$2/lib64" -o test-backend-ops
    touch installed
fi
