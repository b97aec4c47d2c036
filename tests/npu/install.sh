#!/bin/sh
# Makes an environment with torch_npu, a CPU build of PyTorch and Opsmith's wheel: install.sh FOLDER.
# All but the wheel is kept, if it is there already.
set -eu

version=2.13.0
root=$(cd "$(dirname "$0")/../.." && pwd)
if [ ! -e "$1/installed" ]; then
    command -v micromamba >/dev/null || {
        echo "This needs micromamba, since only conda-forge has this CPU build of PyTorch: see https://mamba.readthedocs.io" >&2
        exit 1
    }
    micromamba create -y -q -p "$1" -c conda-forge python=3.11 pip "pytorch=$version=cpu*" torchvision
    "$1/bin/pip" install -q --no-deps torch-npu==$version
    # These headers are under another licence, and nothing needs them.
    rm -rf "$1"/lib/python*/site-packages/torch_npu/include
    "$1/bin/pip" install -q accelerate expecttest hypothesis pytest PyYAML timm transformers
    touch "$1/installed"
fi
"$1/bin/pip" install -q --no-deps --force-reinstall "$root"
