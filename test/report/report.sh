# `make report`: the hashes, the OpenCL tests and a short benchmark on each device, as one page in
# $BUILD/report.md. It goes on after a failure, and stops anything that would overrun its time.
#
#   REPORT_SECONDS   for all of it, with the build. The default leaves room within eight minutes
#   REPORT_DEVICES   such as "cpu opencl:1"; by default all
#   REPORT_TESTS, REPORT_HASHES, REPORT_MODELS   other lists of what to run
mkdir -p "${BUILD:-build}" || exit
goals=${BUILD:-build} # as it was given, since test.sh makes it absolute
. test/test.sh

now() { date +%s; }
began=$(now)
end=$((began + ${REPORT_SECONDS:-460}))
on_opencl=$(grep -l 'RUN_ON_\(BOTH\|OPENCL\)' test/*.c | grep -v faults) # it needs the stand-in card
tests=${REPORT_TESTS-$(echo "$on_opencl" | sed 's|test/||; s|\.c$||')}
page=$BUILD/report.md
faults=0 jobs_run=0

say() { printf '%s\n' "$@" | tee -a "$page"; }
lines_of() { grep -v '^#' "$1"; }

# within SECONDS COMMAND...: its output goes to $tmp/out. It gets no time past $deadline. On failure,
# $why says what happened.
within() {
    seconds=$((deadline - $(now)))
    [ "$seconds" -le "$1" ] || seconds=$1
    shift
    : >"$tmp/out"
    why='not run: out of time'
    [ "$seconds" -gt 0 ] || return 1

    # The watchdog ends by itself once the job's file is gone.
    jobs_run=$((jobs_run + 1))
    running=$tmp/running$jobs_run limit=$(($(now) + seconds))
    : >"$running"
    "$@" >"$tmp/out" 2>&1 </dev/null &
    job=$!
    (
        while [ -e "$running" ] && [ "$(now)" -lt $limit ]; do sleep 1; done
        [ -e "$running" ] && : >"$running.late" && kill $job && sleep 2
        [ -e "$running" ] && kill -9 $job
    ) >/dev/null 2>&1 </dev/null &

    wait $job 2>/dev/null
    status=$?
    rm "$running"
    job= why="status $status"
    [ ! -e "$running.late" ] || why="stopped after $seconds s"
    return $status
}
trap 'kill $job 2>/dev/null; exit 130' INT TERM

# fault WHAT WHY: keeps the end of the output for the foot of the page.
fault() {
    faults=$((faults + 1))
    {
        printf '\n%s, %s: %s\n' "$device" "$1" "$2"
        [ ! -s "$tmp/out" ] || { echo && tail -n 8 "$tmp/out" | cut -c 1-200 | sed 's/^/    /'; }
    } >>"$tmp/faults"
}

build() {
    device=build deadline=$((began + (end - began) / 2))
    set -- all "$goals/test/report/stream$EXE"
    for name in $tests; do set -- "$@" "$goals/test/$name$EXE"; done
    MAKEFLAGS=$(printf '%s\n' "$MAKEFLAGS" | sed 's/ -j[0-9]*//; s/ --jobserver-[^ ]*//')
    within 240 "${MAKE:-make}" -k -s -j "$cores" BUILD="$goals" "$@" || fault "the programs" "$why"
}

check_hashes() {
    right=0 all=0
    lines_of "${REPORT_HASHES:-test/hashes.txt}" >"$tmp/list"
    while read -r want name flags <&3; do
        all=$((all + 1))
        if ! within 40 $RUNNER "$BUILD/$name$EXE" $flags --device "$device" --json; then
            fault "$name $flags" "$why"
        elif [ "$(key hash <"$tmp/out")" != "$want" ]; then
            fault "$name $flags" "the hash should be $want"
        else
            right=$((right + 1))
        fi
    done 3<"$tmp/list"
    say '' "Hashes: $right of $all are right."
}

# time_run PROGRAM FLAGS...: sets $rate. A first, short run finds the steps that take a second.
time_run() {
    program=$BUILD/$1$EXE
    shift
    within 30 $RUNNER "$program" "$@" --device "$device" --json --steps 8 || return

    steps=$(key seconds <"$tmp/out" | awk '{ print int(8 / ($1 > 0.002 ? $1 : 0.002)) }')
    [ "$steps" -le 8 ] ||
        within 30 $RUNNER "$program" "$@" --device "$device" --json --steps "$steps" || return
    rate=$(key updates_per_second <"$tmp/out")
}

time_models() {
    bandwidth=0
    if time_run test/report/stream; then
        bandwidth=$(awk -v rate="$rate" 'BEGIN { printf "%.4g", rate * 8 / 1e9 }')
        say '' "Measured bandwidth: $bandwidth GB/s."
    else
        fault bandwidth "$why"
    fi

    say '' '| Model | Updates a second | Of the bandwidth |' '|---|---|---|'
    lines_of "${REPORT_MODELS:-test/report/models.txt}" | sed "s|CROSSING|$tmp/scene|" >"$tmp/list"
    while read -r name bytes command <&3; do
        if time_run $command; then
            say "$(awk -v name="$name" -v rate="$rate" -v bytes="$bytes" -v limit="$bandwidth" '
                BEGIN { share = limit > 0 ? sprintf("%.0f%%", rate * bytes / limit / 1e7) : ""
                        printf "| %s | %.3g | %s |", name, rate, share }')"
        else
            say "| $name | $why | |"
            fault "timing $name" "$why"
        fi
    done 3<"$tmp/list"
}

run_tests() {
    say '' '| Tests | Passed | Failed | Skipped |' '|---|---|---|---|'
    for name in $tests; do
        within 120 env TEST_ON=opencl TEST_DEVICE="$device" LOGS="$tmp" \
            $RUNNER "$BUILD/test/$name$EXE" || fault "test/$name.c" "$why"
        tally=$(tr -d '\r' <"$tmp/out" | sed -n 's/^tally \(.*\) \(.*\) \(.*\)/\1 | \2 | \3/p')
        say "| $name | ${tally:-$why | |} |"
    done
}

report_on() {
    device=$1
    say '' "## $device" '' "$(grep -e '^device ' -e "^$device " "$tmp/devices" | sed 's/^/    /')"
    check_hashes
    time_models
    [ "$device" = cpu ] || run_tests
}

cores=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
: >"$page"
say "# abm.h $(sed -n 's/^#define ABM_VERSION "\(.*\)"/\1/p' abm.h) on $(uname -sm)" '' \
    "$(date -u '+%Y-%m-%d %H:%M') UTC, $cores cores, $(${CC:-cc} --version 2>&1 | head -n 1)."
build
awk -v n=20000 -f test/bench/crossing.awk >"$tmp/scene"

device=all deadline=$end
within 30 $RUNNER "$BUILD/life$EXE" --device list || fault "listing the devices" "$why"
tr -d '\r' <"$tmp/out" >"$tmp/devices"
grep -q '^opencl:' "$tmp/devices" || say '' 'No OpenCL device was found.'

# Each device gets an even share of the time that is left, so GPUs go last, to get what others spare.
set -- ${REPORT_DEVICES:-cpu $(awk '/^opencl:/ && $2 != "GPU" { print $1 }' "$tmp/devices")
    $(awk '/^opencl:/ && $2 == "GPU" { print $1 }' "$tmp/devices")}
while [ $# -gt 0 ]; do
    deadline=$(($(now) + (end - $(now)) / $#))
    report_on "$1"
    shift
done

say '' '## Result' '' "$faults failed or ran out of time, in $(($(now) - began)) s." \
    'A share above 100% of the bandwidth comes from steps that are fused in cache.'
[ $faults = 0 ] || say "$(cat "$tmp/faults")"
printf '\nThis page is in %s\n' "$page"
[ $faults = 0 ]
