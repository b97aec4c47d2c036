#!/bin/sh
# Installs the system packages that a make target needs: setup.sh build|generate|test|extended|lint|bench|llama
set -eu

packages="gcc g++ libc6-dev make cmake libjson-c-dev libffi-dev libopenblas-openmp-dev libsleef-dev"
for_tests="ccache libcmocka-dev librandom123-dev python3-dev python3-venv pkg-config dpkg-dev file"
# A test loads this by its path. Among the alternatives it ranks below the OpenMP build, and so is not the default.
for_tests="$for_tests libopenblas0-serial"
cross_compiler="" emulators=""
if [ "$(uname -m)" = x86_64 ]; then
    cross_compiler="gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
    emulators="libsimde-dev qemu-user"
fi
# Ubuntu has Chromium only as a snap. Without it, the tests of the HTML report are skipped.
browser=""
! grep -qsx ID=debian /etc/os-release || browser=chromium
case "$1" in
build) ;;
generate) packages="$packages clang-format python3" ;;
test) packages="$packages $for_tests" ;;
extended) packages="$packages $for_tests $cross_compiler $emulators $browser" ;;
lint) packages="$packages $for_tests $cross_compiler clang libclang-rt-dev clang-format clang-tidy git libhwy-dev" ;;
bench) packages="$packages libhwy-dev" ;;
llama) packages="$packages python3-dev python3-venv" ;;
*) echo "usage: $0 build|generate|test|extended|lint|bench|llama" >&2 && exit 2 ;;
esac

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need your system's equivalents of: $packages"
    exit 0
fi

missing=""
for package in $packages; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=""
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing missing packages with ${as_root:+sudo }apt-get:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
