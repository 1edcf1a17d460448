# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash source=tests/check.sh
# `armpmu compare`, on two small results and edits of them.
. "$ARMPMU_CHECK"
samples=$ARMPMU_SOURCE/tests/fuzz/corpus/saved_result

# gives NAME STATUS PATTERN EDIT [OPTION]...: compares old.json with that jq edit of itself.
gives() {
  jq "$4" old.json >new.json
  run armpmu compare old.json new.json "${@:5}"
  check_matches "$1" "^$2 .*$3" "$status $(tr -s '\n ' ' ' <<<"$out$err")"
}

cp "$samples/stat.json" old.json
gives "no change" 0 'stall_slot:u <not supported> <not supported> 1% not judged.*passed' .
gives "exactly the limit" 0 '1,010,000 \+1.00% 1% ok' '.counts[0].value = 1010000' --fail-above 1%
gives "one more" 1 'REGRESSION.*FAILED: 1 figure regressed' '.counts[0].value = 1010001' --fail-above 1%
gives "an improvement" 0 '-50.00% 1% improved' '.counts[0].value = 500000'
gives "an event's own limit" 0 '\+4.00% 5% ok' '.counts[1].value = 2080000' --fail-above CYCLES=5%,1%
gives "named events alone" 0 '\+100.00% not judged' '.counts[1].value *= 2' --fail-above instructions=1%
gives "no limit for one" 0 passed 'del(.counts[1])' --fail-above 1% --fail-above 'cycles = off'
gives "which leaves the others theirs" 1 REGRESSION '.counts[0].value *= 2' --fail-above cycles=off
gives "and must name an event" 125 "'cyclse'" . --fail-above cyclse=off
gives "a metric is shown" 0 'ipc 0.5 0.4 -20.00% not judged' '.metrics[0].value = 0.4'
gives "and can have a floor" 1 'ipc .* REGRESSION' '.metrics[0].value = 0.4' --fail-above ipc=-5%
for limits in instructions=1%,instructions=-50% instructions=-50%,instructions=1% 1%,instructions=-50%; do
  gives "$limits bounds a rise" 1 '1%, -50% REGRESSION' '.counts[0].value *= 206' --fail-above $limits
  gives "and a fall" 1 '1%, -50% REGRESSION' '.counts[0].value /= 4' --fail-above $limits
  gives "and passes between them" 0 '1%, -50% improved' '.counts[0].value = 900000' --fail-above $limits
done
for limits in 1%,5% 5%,1% instructions=1%,instructions=5% instructions=1%,instructions=off; do
  gives "of $limits the tighter holds" 1 '1% REGRESSION' '.counts[0].value = 1020000' --fail-above $limits
done
gives "a scaled count is marked" 0 '~1,000,000' '.counts[0].status = "scaled"'

gives "a count that is gone" 1 '<absent> 1% MISSING' 'del(.counts[1])'
gives "even one without a limit" 1 MISSING 'del(.counts[1])' --fail-above instructions=1%
gives "one that was not counted" 1 '<not counted> 1% MISSING' '.counts[0] += {value: null, status: "not counted"}'
gives "one that is partial" 1 '<partial> 1% MISSING' '.counts[0] += {value: 10, status: "partial"}'
gives "a named one that never was there" 1 MISSING . --fail-above stall_slot=1%
gives "a command that crashed" 1 'exit status went from 0 to 139' '.exit_status = 139 | .counts[0].value = 7'

gives "another core" 125 'cortex-a72.*cortex-a76' '.cores[0].name = "cortex-a76"'
gives "another source" 125 'hardware.*model' '.source = "model"'
gives "another part of the run" 125 "options: '' against '--no-inherit --delay 5'" '.target += {inherit: false, delay_ms: 5}'
gives "an output that is an input" 125 "overwrite 'new.json'" . -o new.json
gives "a newer format" 125 'newer armpmu' '.version = 2'
gives "a negative count" 125 'new.json.*"value"' '.counts[0].value = -1'
gives "a count in words" 125 'new.json.*"value"' '.counts[0].value = "many"'
gives "a misspelt event" 125 "'cyles'" . --fail-above cyles=1%
gives "a limit with no unit" 125 'write 0.5%' . --fail-above 0.5
gives "names stay text in Markdown" 0 '\| a\\\|\\<b\\> \|' '.counts += [.counts[0] + {event: "a|<b>"}]' --markdown

# Five runs each with a deviation of 20,000: 1.860 * 20,000 * sqrt(2 / 5) is 2.35% of the mean.
jq '.runs = 5 | .counts[0].stddev = 20000' "$samples/stat.json" >old.json
gives "a rise within the spread" 0 '\+3.30% 2.35% 1% within noise' '.counts[0].value = 1033000'
gives "a rise beyond it" 1 '\+3.40% 2.35% 1% REGRESSION' '.counts[0].value = 1034000'
jq '.counts[0].value = 0' "$samples/stat.json" >old.json
gives "a rise from nothing" 1 'from 0 1% REGRESSION' '.counts[0].value = 1'
jq '.exit_status = 139' "$samples/stat.json" >old.json
gives "two crashes" 1 'signal 11 cut the command short' .
jq '.exit_status = 2' "$samples/stat.json" >old.json
gives "two failures" 1 'FAILED: the command exited with 2' .
jq '.command = ["old/bench", "10"]' "$samples/stat.json" >old.json
gives "another build of the program" 0 'ipc [^:]* passed' '.command[0] = "new/bench"'
gives "another job" 0 "commands differ.*'old/bench 10' against 'old/bench 1'" '.command[1] = "1"'
jq '.notes = ["it was odd"]' "$samples/stat.json" >old.json
gives "the old result's notes" 0 'note: in the old result, it was odd' '.notes = []'
jq '.counts = [] | .metrics = []' "$samples/stat.json" >old.json
gives "nothing to compare" 1 'no figure has a number' .

cp "$samples/regions.json" old.json
gives "more items are no regression" 0 'parse instructions item 50 50 ' '.regions[0] |= (.items *= 2 | .counts[0].value *= 2)'
gives "dearer calls are" 1 'flush instructions call 200 204 \+2.00% 1% REGRESSION' '.regions[1].counts[0].value = 816'
gives "a region that is gone" 1 MISSING 'del(.regions[0])'
gives "a program that is missing" 1 'some regions were not counted' '.failure = "it was lost"'
gives "a new one" 0 passed '.regions += [.regions[0] + {name: "new"}]' --fail-above instructions=1%
run armpmu compare old.json "$samples/stat.json"
check_matches "regions against stat" '^125 .*kind' "$status $err"

for saved in "$ARMPMU_SOURCE"/tests/host/{cli/data/stat,regions/data/regions}-v1.json; do
  check "the stored ${saved##*/} opens" armpmu compare "$saved" "$saved"
done
{ printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' old.json; } >windows.json
iconv -t UTF-16 old.json >wide.json
for saved in windows wide; do
  check_equal "$saved.json reads like a clean file" "$(armpmu compare old.json old.json)" "$(armpmu compare old.json $saved.json)"
done
head -c 100 old.json >short.json
{ echo "the program's own output" && cat old.json; } >mixed.json
head -c 100000 /dev/zero | tr '\0' '[' >deep.json
for flaw in 'short.json:is cut short' 'mixed.json:is not JSON, at line 1' 'deep.json:nested too deeply' \
  '/dev/null:is empty' '/dev/zero:larger than 64 MiB' 'absent.json:No such file'; do
  run armpmu compare old.json "${flaw%%:*}"
  check_matches "${flaw/:/ }" "^125 .*${flaw%%:*}.*${flaw#*:}.*; " "$status $err"
done
finish
