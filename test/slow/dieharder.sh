# The generator under dieharder, along each part of its key. This takes some minutes, so only
# `make slow SLOW=dieharder` runs it. DIEHARDER=-a runs the whole battery, which takes hours.
. test/test.sh

# Those that dieharder rates as good, less the ones that take a parameter or minutes.
TESTS='-d0 -d1 -d2 -d3 -d4 -d8 -d9 -d10 -d11 -d12 -d13 -d15 -d16 -d100 -d101 -d102 -d202 -d203
    -d204 -d205 -d206 -d207 -d208 -d209'

# -Y 1 goes on with a weak result until it clearly passes or fails.
along() {
    need dieharder || return
    for test in ${DIEHARDER:-$TESTS}; do
        "$BUILD/test/slow/dieharder" "$1" | dieharder -g 200 -k 2 -Y 1 "$test"
    done >"$tmp/results"
    echo "along $1: $(grep -c PASSED "$tmp/results") results passed"
    grep -q PASSED "$tmp/results" && ! grep FAILED "$tmp/results" || fail "along $1"
}

along_ids() { along ids; }
along_steps() { along steps; }
along_seeds() { along seeds; }

run along_ids
run along_steps
run along_seeds
summary
