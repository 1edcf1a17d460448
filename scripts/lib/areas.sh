# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2154
# Builds and runs areas of tests or benchmarks (docs/development.md). Source after common.sh.

export ARMPMU_SOURCE=$root ARMPMU_CHECK=$root/tests/check.sh ARMPMU_GUEST_BIN=$root/build/arm64/bin

# area_directory host|guest AREA
area_directory() {
  case $2 in
    common) echo "$root/tests/common" ;;
    bench) echo "$root/tests/bench/$1" ;;
    *) echo "$root/tests/$1/$2" ;;
  esac
}

# areas host|guest
areas() {
  local directory
  for directory in "$root/tests/$1"/*/ "$root"/tests/commo[n]/; do
    [[ $directory == */helpers/ ]] || basename "$directory"
  done
}

# The Arm programs that a host area asks for.
build_guest_targets() {
  local targets
  mapfile -t targets < <(sed 's/#.*//' /dev/null "$1"/guest-target[s] | xargs -rn1)
  ((${#targets[@]} == 0)) || "$root/scripts/build" arm64 "${targets[@]}"
}

# on_host FLAVOUR AREA COMMAND...: in an empty directory, with the area's programs on PATH.
on_host() (
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  export ARMPMU_COMMAND=$root/build/$1/bin/armpmu PATH=$root/build/$1/areas/$2:$root/build/$1/bin:$PATH
  timeout --verbose -k 5 "${ARMPMU_TEST_TIMEOUT:-900}" "${@:3}" </dev/null
)

# runs AREA: prints "NAME OPTIONS -- COMMAND" for each boot that the area's runs file asks for.
# ARMPMU_KERNEL puts another kernel in the default's place, and leaves out boots that name their own.
# The debug and bare kernels take minutes to build, so their own boots run only when asked for so.
runs() {
  local name options command kernel
  while read -r name options; do
    [[ $name == [!#]*: ]] || continue
    options=" $options"
    name=${name%:} command=${options#* -- } options=${options%% -- *}
    if [[ $options =~ --kernel\ (debug|bare) ]]; then
      [[ ${ARMPMU_KERNEL:-} != "${BASH_REMATCH[1]}" ]] || echo "$name $options -- $command"
    elif [[ ${ARMPMU_KERNEL:-} == bare ]]; then
      continue
    elif [[ -n ${ARMPMU_KERNEL:-} ]]; then
      [[ $options == *armhf* || $options =~ --kernel\ [0-9] ]] ||
        echo "$name $options --kernel $ARMPMU_KERNEL -- $command"
    elif [[ $options == *'--kernel all'* ]]; then
      for kernel in 5.10 6.1 6.12 6.1-rt; do
        echo "$name-$kernel ${options/--kernel all/--kernel $kernel} -- $command"
      done
    else
      echo "$name $options -- $command"
    fi
  done < <(cat /dev/null "$(area_directory guest "$1")"/run[s] && echo)
}

# last_value OPTION DEFAULT WORD...
last_value() {
  local option=$1 value=$2
  shift 2
  while (($# > 1)); do
    [[ $1 != "$option" ]] || value=$2
    shift
  done
  echo "$value"
}

# in_guest AREA 'OPTIONS -- COMMAND': with the area's programs, modules, scripts and data.
in_guest() {
  local directory options arch modules files file copies=() cost=1
  directory=$(area_directory guest "$1")
  read -ra options <<<"${2%%-- *}"
  if [[ ${ARMPMU_KERNEL:-} == debug ]]; then
    cost=8 # KASAN and lockdep multiply the kernel's instructions
    options=("${options[@]/#cortex-a53,/cortex-a76,}")
    if [[ $(last_value --cpu '' "${options[@]}") =~ ^cortex-a(35|53|57|72) ]]; then
      echo "skip - ${BASH_REMATCH[0]}: this core has no 16K pages"
      return
    fi
  fi
  arch=$(last_value --arch arm64 "${options[@]}")
  "$root/scripts/deps" vm "$arch" || return
  quietly "$root/scripts/build" "$arch" "area-$1" || return
  files=("$root/build/$arch/areas/$1"/* "$directory"/{*.sh,dat[a]} "$ARMPMU_CHECK")
  if [[ -d $directory/modules ]]; then
    modules=$("$root/scripts/module" --arch "$arch" --tests "$directory/modules" \
      --kernel "$(last_value --kernel 6.1 "${options[@]}")") || return
    files+=("$modules"/*.ko)
  fi
  for file in "${files[@]}"; do copies+=(--copy "$file"); done
  "$root/scripts/vm" --timeout "${ARMPMU_TEST_TIMEOUT:-900}" "${options[@]}" "${copies[@]}" -- \
    env ARMPMU_CHECK=/work/check.sh ARMPMU_KERNEL_COST=$cost \
    ${GTEST_FILTER:+"GTEST_FILTER=$GTEST_FILTER"} sh -c "${2#*-- }"
}
