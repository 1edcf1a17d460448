# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh source=tests/packaging/guest/common.sh
# The steps of docs/install.md.
. ./common.sh
list_files >/tmp/files
mv /tmp/files /var/log/files-before

check "apt installs the packages" apt-get -y --no-install-recommends install ./*.deb
check_contains "DKMS has built the module here" "$(uname -r), aarch64: installed" "$(dkms status)"
check_equal "without a warning" "" "$(grep -E 'warning:|error:' /var/lib/dkms/armpmu/*/*/*/log/make.log 2>&1)"
check "modprobe loads it" modprobe armpmu
udevadm settle
check_equal "the device has its group at once" "armpmu 660" "$(stat -c '%G %a' /dev/armpmu)"
check "a user joins the group" usermod -aG armpmu member
check_equal "the exporter is not started unasked" "inactive disabled" \
  "$(systemctl is-active armpmu-export) $(systemctl is-enabled armpmu-export)"

# As the node exporter's package would.
install -d -o nobody /var/lib/prometheus/node-exporter
check "the exporter can be enabled" systemctl enable armpmu-export
# Otherwise the exporter would load the module, and hide a boot that does not.
systemctl mask modprobe@armpmu.service
echo "the test has ended"
