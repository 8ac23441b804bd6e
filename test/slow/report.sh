# `make report`, on short lists: what its page says, and that neither a fault nor a hang stops it.
. test/test.sh
unset MAKEFLAGS MFLAGS

# A build folder of its own, in which `make` has nothing to do and one demo never ends.
mkdir "$tmp/build"
ln -s "$BUILD"/life "$BUILD"/wave "$BUILD/test" "$tmp/build"
printf '#!/bin/sh\nexec sleep 600\n' >"$tmp/build/stuck" && chmod +x "$tmp/build/stuck"
grep ' life .*bits' test/hashes.txt >"$tmp/hashes"
echo 'small 12 wave --size 300' >"$tmp/models"

report() {
    BUILD="$tmp/build" MAKE=true REPORT_TESTS=cost REPORT_HASHES="$tmp/hashes" \
        REPORT_MODELS="$tmp/models" sh test/report/report.sh >"$tmp/printed" 2>&1
}

says() { grep -q -E -e "$1" "$tmp/build/report.md" || fail "no '$1' in: $(cat "$tmp/printed")"; }

the_page_has_each_devices_hashes_rates_and_tests() {
    need_opencl || return
    REPORT_DEVICES='cpu opencl:0' report || fail "status $?"
    equal "$(grep -c '^Hashes: 1 of 1 are right' "$tmp/build/report.md")" 2
    equal "$(grep -c -E '^\| small \| [0-9.e+]+ \| [0-9]+% \|$' "$tmp/build/report.md")" 2
    says '^Measured bandwidth: [0-9.]+ GB/s'
    says '^\| cost \| [1-9][0-9]* \| 0 \|'
    says '^0 failed'
}

it_goes_on_after_a_fault_and_stops_in_time() {
    { echo '0123456789abcdef wave --size 9 --steps 1' && echo '0123456789abcdef wave --size x' &&
        cat "$tmp/hashes" && echo '0123456789abcdef stuck'; } >"$tmp/more" && mv "$tmp/more" "$tmp/hashes"
    began=$(date +%s)
    REPORT_DEVICES=cpu REPORT_SECONDS=10 report && fail "it should end with a failure"
    between $(($(date +%s) - began)) 0 60

    says '^Hashes: 1 of 4 are right'
    says 'the hash should be 0123456789abcdef'
    says "^    wave: --size is 'x'"
    says 'stuck.*: stopped after'
    says '^\| small \| not run: out of time'
}

# As `make report` has it, BUILD is relative and in the environment.
make_knows_every_program_that_it_is_asked_for() {
    printf '#!/bin/sh\nexec make -n "$@"\n' >"$tmp/make" && chmod +x "$tmp/make"
    BUILD=$(realpath --relative-to=. "$tmp")/empty MAKE="$tmp/make" REPORT_DEVICES=' ' \
        sh test/report/report.sh >"$tmp/printed" 2>&1

    grep -q '^## Result' "$tmp/printed" || fail "$(cat "$tmp/printed")"
    if grep -A 4 'the programs' "$tmp/printed"; then fail "make was asked for what it cannot build"; fi
}

run make_knows_every_program_that_it_is_asked_for
run the_page_has_each_devices_hashes_rates_and_tests
run it_goes_on_after_a_fault_and_stops_in_time
summary
