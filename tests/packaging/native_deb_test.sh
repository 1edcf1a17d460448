# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# Checks the packages that `make deb` built for this machine, without installing them.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../../scripts/lib/common.sh"
# shellcheck source=tests/check.sh
source "$root/tests/check.sh"

"$root/scripts/deps" arm64 test-deb
debs=$root/build/deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

check "lintian has no error or warning" lintian --allow-root --fail-on error,warning "$debs"/*.changes

for package in "$debs"/*.deb; do dpkg-deb -x "$package" .; done
check_contains "the packaged command runs" "$(<"$root/VERSION")" "$(usr/bin/armpmu --version)"
aarch64-linux-gnu-gcc -static -o empty -x c - <<<'int main(void) { return 0; }'
run usr/bin/armpmu stat --sim cortex-a53 -x, -e instructions -- ./empty
check_matches "and finds its plugin and a QEMU" '^[1-9][0-9]*,,instructions' "$err"
finish
