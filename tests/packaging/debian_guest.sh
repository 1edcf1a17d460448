# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2154
# An arm64 Debian with systemd, DKMS and its stock cloud kernel, on a disk for QEMU. It installs
# itself in the guest, so the host needs neither root nor binfmt_misc. Source after initramfs.sh.

readonly guest_files=$root/tests/packaging/guest

# boot_debian SYSTEM DISK WORK INIT [QEMU_OPTION]...: WORK becomes /work. Prints the console.
boot_debian() (
  files=$(mktemp -d)
  trap 'rm -rf "$files"' EXIT
  mkdir -p "$files"/root/{bin,dev,disk}
  cp "$(sysroot arm64)/bin/busybox" "$files/root/bin"
  cp -r "$1/modules" "$guest_files/init" "$files/root"
  cp -rL "$3" "$files/root/work"
  archive "$files/root" >"$files/initramfs"
  timeout --foreground 3600 "$(recent_qemu qemu-system-aarch64)" -M virt,gic-version=3 \
    -cpu cortex-a72 -m 2G -nic none -display none -monitor none -serial stdio -no-reboot \
    -kernel "$1/image" -initrd "$files/initramfs" -append "console=ttyAMA0 quiet panic=-1 next=$4" \
    -drive "file=${2//,/,,},format=raw,cache=unsafe,if=none,id=disk" \
    -device virtio-blk-pci,drive=disk,romfile= "${@:5}" </dev/null 2>&1 | stdbuf -oL tr -d '\r'
)

# take_kernel PACKAGE SYSTEM: the image, and in order the modules that mount the disk.
take_kernel() {
  local tree=$2/kernel module count=10
  dpkg-deb -x "$1" "$tree"
  [[ -e $tree/lib ]] || ln -s usr/lib "$tree/lib"
  local releases=("$tree"/lib/modules/*)
  local -x PATH=$PATH:/usr/sbin:/sbin
  depmod -b "$tree" "${releases[0]##*/}"
  mkdir "$2/modules"
  while read -r module; do
    count=$((count + 1))
    xz -dcf "$module" >"$2/modules/$count.ko"
  done < <(modprobe -d "$tree" -S "${releases[0]##*/}" --show-depends -a virtio_pci virtio_blk ext4 |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
  mv "$tree"/boot/vmlinuz-* "$2/image"
  rm -r "$tree"
}

# install_debian SUITE SYSTEM
install_debian() {
  local tree=$2/tree base all package
  base=$(with_dependencies "$1" arm64 '?essential' apt mawk mount usr-is-merged | sort)
  # shellcheck disable=SC2086
  all=$(with_dependencies "$1" arm64 $base systemd-sysv udev passwd dkms libdw-dev \
    linux-{image,headers}-cloud-arm64 | sort)
  mkdir -p "$tree"/{base,rest,usr/{bin,lib,sbin}}
  ln -s usr/{bin,lib,sbin} "$tree"
  # shellcheck disable=SC2086
  download "$1" arm64 "$tree/base" $base
  # shellcheck disable=SC2046
  download "$1" arm64 "$tree/rest" $(comm -13 <(echo "$base") <(echo "$all"))
  for package in "$tree"/base/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$tree"
  done
  take_kernel "$tree"/rest/linux-image-[0-9]*.deb "$2"
  PATH=$PATH:/usr/sbin:/sbin quietly fakeroot mke2fs -t ext4 -d "$tree" "$2/disk" 3G
  rm -r "$tree"

  echo "Installing Debian $1 for arm64 in QEMU, which takes some minutes the first time" >&2
  boot_debian "$2" "$2/disk" "$guest_files" /work/install-debian.sh -smp "$(nproc)" >"$2/log"
  grep -qx 'Debian is installed' "$2/log" || die "Debian did not install: see $2/log"
}

# debian_system SUITE: prints a directory that holds image, modules/ and disk.
debian_system() {
  local system
  system=$cache/systems/$1-$(cat "${BASH_SOURCE[0]}" "$guest_files/install-debian.sh" | cksum | cut -d' ' -f1)
  cached "$system" install_debian "$1"
  echo "$system"
}
