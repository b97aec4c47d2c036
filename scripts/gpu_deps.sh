#!/bin/sh
# Fills a folder with what `make gpu-check` needs and a bare GPU machine lacks: gpu_deps.sh FOLDER
# They are this system's own headers and static libraries, so it should have the same architecture.
set -eu

folder=$1
mkdir -p "$folder/include" "$folder/lib"
header() {
    echo "#include <$1>" | cc -xc -M - | tr ' ' '\n' | grep "/$1\$" | head -n 1
}
cp -R "$(dirname "$(header json-c/json.h)")" "$(header ffi.h)" "$(dirname "$(header ffi.h)")/ffitarget.h" "$folder/include"
cp "$(cc -print-file-name=libjson-c.a)" "$folder/lib"
cp "$(cc -print-file-name=libffi_pic.a)" "$folder/lib/libffi.a"
echo "Filled $folder. Take it to the GPU machine with the project."
