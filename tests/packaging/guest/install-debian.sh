#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The first process of a disk on which the packages of /base are only unpacked, and /rest waits.
set -e
export PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive
export INITRD=No # the test brings its own
mount -t proc proc /proc
touch /var/lib/dpkg/status
printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/locale/*' >/etc/dpkg/dpkg.cfg.d/quick
ln -s mawk /usr/bin/awk
dpkg --force-depends --install /base/base-passwd_*.deb
dpkg --force-depends --install /base/*.deb
apt-get -y --no-install-recommends install /rest/*.deb
rm -r /base /rest
useradd member
useradd stranger

cat >/etc/systemd/system/test.service <<END
[Unit]
After=multi-user.target
SuccessAction=poweroff
FailureAction=poweroff
[Service]
Type=oneshot
WorkingDirectory=/work
ExecStart=/bin/sh test.sh
StandardOutput=tty
[Install]
WantedBy=multi-user.target
END
systemctl enable test.service
systemctl mask serial-getty@ttyAMA0.service
sync
echo 'Debian is installed'
# The kernel's answer to an init that ends is a panic, which ends QEMU.
