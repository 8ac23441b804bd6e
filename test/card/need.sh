# For slow tests that use the card. Source it after test.sh.

# Use as `need_card || return`.
need_card() {
    [ "$(uname)" = Linux ] && [ -z "$RUNNER" ] && echo '#include <CL/cl.h>' | ${CC:-cc} -E - >/dev/null 2>&1 ||
        { skip "the card needs Linux and the OpenCL headers"; return 1; }
    need_opencl
}

on_card() { BUILD=$BUILD sh test/card/run.sh "$@"; }

# passes COMMAND...: a test program ends well, and skips nothing.
passes() {
    "$@" >"$tmp/.out" 2>&1 && grep -q '^tally [1-9][0-9]* 0 0' "$tmp/.out" ||
        fail "$(grep -v '^tally ' "$tmp/.out")"
}
