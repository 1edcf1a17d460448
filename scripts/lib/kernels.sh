# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2154
# Debian's Arm kernels and their headers, in the cache. Source after debian.sh.

is_stock_kernel() { [[ $1 =~ ^(5\.10|6\.1|6\.1-rt|6\.12|newest)$ ]]; }

# headers_package SUITE ARCH FLAVOUR
headers_package() { dependency "$1" "$2" "linux-headers-$3" 'linux-headers-[0-9].*'; }

# run_tools_on SUITE DIRECTORY: Kbuild's own programs may be of a later release than this machine,
# so they get that release's loader and libraries.
run_tools_on() {
  local tree tool loader
  "$root/scripts/deps" bundle
  tree=$(cached_tree "$1" "$(dpkg --print-architecture)" '' libelf-dev)
  loader=$(find "$tree/" -type f -name 'ld-linux*')
  while read -r tool; do
    ! patchelf --print-interpreter "$tool" &>/dev/null ||
      patchelf --set-interpreter "$loader" --force-rpath --set-rpath "${loader%/*}" "$tool"
  done < <(find "$2"/usr/lib/linux-kbuild-* -type f -executable)
}

# fetch_kernel SUITE ARCH FLAVOUR DIRECTORY: leaves image, build (a KDIR) and dtbs/ there.
fetch_kernel() {
  local suite=$1 arch=$2 directory=$4 headers release common kbuild image
  headers=$(headers_package "$1" "$2" "$3")
  release=${headers#linux-headers-}
  common=$(dependency "$suite" "$arch" "$headers" 'linux-headers-.*-common.*')
  kbuild=$(dependency "$suite" "$arch" "$headers" 'linux-kbuild-.*')

  # Later releases split the kernel into a binary, its modules and its configuration.
  if image=$(dependency "$suite" "$arch" "linux-image-$release" 'linux-binary-.*' 2>/dev/null); then
    download "$suite" "$arch" "$directory" "$image" "linux-base-$release"
  else
    download "$suite" "$arch" "$directory" "linux-image-$release"
    dpkg-deb --fsys-tarfile "$directory"/linux-image-*.deb |
      tar -x -C "$directory" --wildcards './boot/*' './usr/lib/linux-image-*'
    rm "$directory"/linux-image-*.deb
  fi
  download "$suite" "$arch" "$directory" "$headers" "$common"
  download "$suite" "$(dpkg --print-architecture)" "$directory" "$kbuild"
  unpack_downloads "$directory"
  [[ $suite != stable-backports ]] || run_tools_on stable "$directory"

  ln -s "$(cd "$directory" && find . -type f -name 'vmlinuz*')" "$directory/image"
  ln -s "usr/lib/linux-image-$release" "$directory/dtbs"
  ln -s "usr/src/$headers" "$directory/build"
  sed -i "s|/usr/src/|${directory%.partial}/usr/src/|" "$directory/usr/src/$headers/Makefile"
  # ftrace needs every function aligned. Without these two, Kbuild gets that from GCC 12 as well.
  sed -i -E '/CONFIG_CC_HAS_(MIN|SANE)_FUNCTION_ALIGNMENT/d' \
    "$directory/usr/src/$headers"/include/{config/auto.conf,generated/autoconf.h}
}

# kernel_directory ARCH KERNEL: prints where that Debian kernel is unpacked.
kernel_directory() {
  local suite=$debian_suite flavour=${1/armhf/armmp} name=$2
  is_stock_kernel "$2" ||
    die "unknown kernel '$2': choose 5.10, 6.1, 6.1-rt, 6.12, newest or the directory of a built kernel"
  case $2 in
    5.10) suite=bullseye ;;
    6.1-rt) flavour=rt-$flavour ;;
    6.12) suite=$debian_suite-backports ;;
    newest)
      suite=stable-backports
      name=$(headers_package $suite "$1" "$flavour") || exit
      ;;
  esac
  cached "$cache/kernels/$1-${name#linux-headers-}" fetch_kernel "$suite" "$1" "$flavour"
  echo "$cache/kernels/$1-${name#linux-headers-}"
}
