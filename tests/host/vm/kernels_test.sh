# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash source=tests/check.sh
. "$ARMPMU_CHECK"

for kernel in arm64:{5.10,6.1,6.1-rt,6.12,newest} armhf:6.1; do
  run "$ARMPMU_SOURCE/scripts/module" --arch "${kernel%:*}" --kernel "${kernel#*:}"
  check_equal "the module builds without a warning for $kernel" "0 " "$status $err$(cat "$out/log")"
done
finish
