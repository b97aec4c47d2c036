#!/bin/sh
# Builds the source distribution, and from it a manylinux_2_28 wheel, into dist/: dist.sh FOLDER PYTHON.
# Then tries each in a new environment. The tools are kept in FOLDER, and the wheel is for PYTHON's version.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
work=$1 python=$2 machine=$(uname -m)
version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
tools=$work/tools-$version old=$work/libstdc++
platform=linux-$(echo "$machine" | sed s/x86_//)

if [ ! -e "$tools/installed" ]; then
    command -v micromamba >/dev/null || {
        echo "This needs micromamba, for conda-forge's compilers: see https://mamba.readthedocs.io" >&2
        exit 1
    }
    micromamba create -y -q -p "$tools" -c conda-forge "python=$version" pip "gxx_$platform=12" \
        "sysroot_$platform=2.28" json-c libffi patchelf
    micromamba create -y -q -p "$old" -c conda-forge --no-deps libstdcxx-ng=7.3.0
    "$tools/bin/pip" install -q auditwheel build
    touch "$tools/installed"
fi

# The wheel may ask only for what GCC 7's libstdc++ has, so what is newer comes from the static library. A
# wholly static one would not share the state of exceptions with PyTorch, whose frames call the module's.
compiler=$tools/bin/$machine-conda-linux-gnu
mkdir -p "$work/link"
echo "INPUT(\"$old/lib/libstdc++.so.6\" \"$("$compiler-g++" -print-file-name=libstdc++.a)\")" >"$work/link/libstdc++.so"
# conda-forge's compilers would record their own folder as a place to look for libraries.
"$compiler-gcc" -dumpspecs | sed 's/%{!static:-rpath [^}]*}//' >"$work/link/specs"

rm -rf "$root/dist" "$work/built" "$work/tried"
CC=$compiler-gcc CXX=$compiler-g++ LDFLAGS="-specs=$work/link/specs -L$work/link" CMAKE_PREFIX_PATH=$tools \
    "$tools/bin/python" -m build --outdir "$work/built" -C cmake.define.libffi_LIBRARY="$tools/lib/libffi.a" \
    "$root" >"$work/build.log" 2>&1 || { tail -40 "$work/build.log"; exit 1; }
PATH=$tools/bin:$PATH auditwheel repair --only-plat --plat "manylinux_2_28_$machine" -w "$root/dist" "$work"/built/*.whl
cp "$work"/built/*.tar.gz "$root/dist"

for package in "$root"/dist/*; do
    "$python" "$root/tests/packaging/newcomer.py" "$package" "$work/tried/$(basename "$package")"
done
