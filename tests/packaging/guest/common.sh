# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh source=tests/check.sh
. ./check.sh
export DEBIAN_FRONTEND=noninteractive

# Every file, but for logs, caches, backups, and what systemd, apt and DKMS keep for themselves.
list_files() {
  find / -xdev \( -path /work -o -path /tmp -o -path /var/tmp -o -path /var/log -o -path /var/cache \
    -o -path /var/lib/apt -o -path /var/lib/systemd/timers -o -path '/var/lib/dkms/mok.*' \
    -o -path /var/backups -o -name '*-old' \) -prune -o -print | sort
}
