# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2154
# Takes programs out of Debian's packages, with the shared libraries that they need. Source after
# debian.sh.

readonly runtime_library='^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+))\.so'

needed_by() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p'; }

# copy_libraries TREE COMPILER DESTINATION NAME...: those libraries, and all that they need. The C
# and C++ runtimes are COMPILER's, or are left out if that is empty.
copy_libraries() {
  local name sources
  mkdir -p "$3"
  for name in "${@:4}"; do
    [[ ! -e $3/$name ]] || continue
    if [[ ! $name =~ $runtime_library ]]; then
      mapfile -t sources < <(find "$1"/ -path "*/lib/*-linux-*/$name")
    elif [[ -n $2 ]]; then
      sources=("$("$2" "-print-file-name=$name")")
    else
      continue
    fi
    cp "${sources[0]:-$name}" "$3/$name"
    # shellcheck disable=SC2046
    copy_libraries "${@:1:3}" $(needed_by "$3/$name")
  done
}

# bundle_program SUITE PACKAGE PROGRAM DIRECTORY: puts one of Debian's programs for this machine in
# DIRECTORY with its libraries, so that it runs on any later release and can be moved.
bundle_program() {
  local tree=$4/tree notice
  "$root/scripts/deps" bundle
  mkdir "$tree" "$4/copyright"
  unpack_tree "$1" "$(dpkg --print-architecture)" '' "$2" "$tree"
  cp "$tree/usr/bin/$3" "$4"
  # shellcheck disable=SC2046
  copy_libraries "$tree" '' "$4/lib" $(needed_by "$4/$3")
  # An RPATH, unlike a RUNPATH, also serves the libraries' own needs.
  # shellcheck disable=SC2016
  patchelf --force-rpath --set-rpath '$ORIGIN/lib' "$4/$3"
  for notice in "$tree"/usr/share/doc/*/copyright; do
    cp "$notice" "$4/copyright/$(basename "${notice%/*}")"
  done
  rm -r "$tree"
  chmod -R u=rwX,go=rX "$4"
  quietly "$4/$3" --version ||
    die "Debian's $3 does not run here: it needs glibc 2.36 or later, as in Debian 12 or Ubuntu 24.04"
}

# recent_qemu PROGRAM: the system's from version 10, or else that of Debian's backports.
recent_qemu() {
  if [[ $("$1" --version) =~ version\ [0-9]{2} ]]; then
    echo "$1"
  else
    cached "$cache/$1" bundle_program "$debian_suite-backports" qemu-system-arm "$1"
    echo "$cache/$1/$1"
  fi
}
