# abm.h drops into other people's programs: alone, in C and C++, and beside other headers.
. test/test.sh
STRICT='-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror'
MINGW=x86_64-w64-mingw32-gcc

# unit LINE...: a source file of these lines.
unit() { printf '%s\n' "$@" >"$tmp/unit.c"; }
IMPLEMENTATION='#define ABM_IMPLEMENTATION
#include "abm.h"'
MODELS='#include "test/pond.cl"
#include "test/places.cl"
#include "kernels/boids.cl"'
parses() { quietly "$@" -O2 -fsyntax-only -I. "$tmp/unit.c"; }

it_is_silent_as_c99_and_c11() {
    need gcc clang || return
    unit "$IMPLEMENTATION" '#include "abm.h"' "$MODELS"
    for compiler in gcc clang; do
        parses $compiler -std=c99 $STRICT -DABM_CHECKED
        parses $compiler -std=c11 $STRICT -DABM_STATIC
    done
}

it_is_silent_as_cplusplus_11_and_20() {
    need g++ clang++ || return
    unit "$IMPLEMENTATION" "$MODELS"
    for compiler in g++ clang++; do
        for standard in 11 20; do parses $compiler -x c++ -std=c++$standard $STRICT; done
    done
}

# on_both_sides HEADER COMPILER...
on_both_sides() {
    header=$1
    shift
    unit "#include <$header>" "$IMPLEMENTATION" "$MODELS" && parses "$@" $STRICT
    unit "$IMPLEMENTATION" "#include <$header>" "$MODELS" && parses "$@" $STRICT
}

it_goes_before_or_after_windows_h() {
    need $MINGW || return
    on_both_sides windows.h $MINGW -std=c99
}

it_goes_before_or_after_cl_h_and_agrees_with_it() {
    [ -e /usr/include/CL/cl.h ] || { skip "no CL/cl.h" && return; }
    on_both_sides CL/cl.h cc -std=c99 -DCL_TARGET_OPENCL_VERSION=120
    unit "$IMPLEMENTATION" 'cl_int proof_that_cl_h_was_read;'
    parses cc -std=c11 $STRICT -DABM_CHECK_OPENCL
}

# MinGW's headers stand in for Microsoft's. This parses the _MSC_VER branches, and proves no more.
clang_cl_parses_the_runtime_and_the_demos() {
    need clang $MINGW || return
    quietly clang --driver-mode=cl /Zs /W3 /WX /I. -Xclang -fgnuc-version=12 /D_X86_64_ \
        -imsvc "$(clang -print-resource-dir)/include" -imsvc /usr/x86_64-w64-mingw32/include \
        -- demos/common/abm.c demos/common/windows.c demos/hello.c
}

it_exports_only_abm_names_and_has_no_mutable_globals() {
    unit "$IMPLEMENTATION"
    quietly cc -c -I. "$tmp/unit.c" -o "$tmp/abm.o" || return
    equal "$(nm -g --defined-only "$tmp/abm.o" | grep -c ' T abm_open$')" 1
    quietly awk '$3 !~ /^abm_[a-z]/' <<END
$(nm -g --defined-only "$tmp/abm.o" | grep .)
END
    ! objdump -t "$tmp/abm.o" | grep -E ' O \.(bss|data|data\.rel|data\.rel\.local)[[:space:]]' ||
        fail "these are mutable globals"
    quietly cc -c -I. -DABM_STATIC "$tmp/unit.c" -o "$tmp/static.o"
    quietly nm -g --defined-only "$tmp/static.o"
    ! grep '^# *define' abm.h | grep -v -E 'define (ABM_|abm_|NOMINMAX|CL_TARGET_OPENCL_VERSION)' ||
        fail "these macros leak"
}

c_and_cplusplus_units_share_one_runtime_and_one_model() {
    need c++ || return
    cat >"$tmp/run.h" <<'END'
#include "abm.h"
#include "test/same_bits.cl"
static abm_u64 run(void) {
    static abm_rows_desc desc;
    abm_sim *sim;
    abm_open(&sim, NULL);
    desc.count = 99;
    abm_call_all(abm_make_rows(sim, &probe_type, &desc), &exercise, NULL);
    abm_u64 hash = abm_error(sim) ? 0 : abm_hash(sim);
    abm_close(sim);
    return hash;
}
END
    unit '#include "run.h"' 'abm_u64 run_in_c(void) { return run(); }'
    printf '%s\n' "$IMPLEMENTATION" >"$tmp/abm.cpp"
    printf '%s\n' '#include "run.h"' 'extern "C" abm_u64 run_in_c(void);' \
        'int main() { return !run() || run() != run_in_c(); }' >"$tmp/main.cpp"
    quietly cc -O2 -I. -c "$tmp/unit.c" -o "$tmp/unit.o" &&
        quietly c++ -O2 -I. -c "$tmp/main.cpp" -o "$tmp/main.o" &&
        quietly c++ -I. "$tmp/abm.cpp" "$tmp/main.o" "$tmp/unit.o" -o "$tmp/mixed" -lm -pthread &&
        quietly "$tmp/mixed"
}

fast_maths_is_refused_unless_the_promise_is_given_up() {
    unit "$IMPLEMENTATION"
    cc -ffast-math -fsyntax-only -I. "$tmp/unit.c" 2>&1 | grep -q 'error.*ABM_FAST_MATH' ||
        fail "-ffast-math was not refused"
    unit "$IMPLEMENTATION" 'int main(void) {' 'abm_sim *sim;' \
        'return abm_open(&sim, &(abm_desc){.device = "cpu"}) || abm_device(sim)->same_bits;' '}'
    quietly cc -ffast-math -DABM_FAST_MATH -I. "$tmp/unit.c" -o "$tmp/fast" -lm -pthread &&
        quietly "$tmp/fast"
}

maths_stays_right_where_its_bits_cannot() {
    unit '#include "abm.h"' 'int main(int argc, char **argv) {' 'float x = argc * 2.5f;' \
        'printf("%.3f %.3f ", abm_sin(x), abm_exp(x));' \
        'printf("%.3f %.3f", abm_floor(x), abm_pow(x, x));' '}'
    for flags in '-ffast-math -DABM_FAST_MATH' $([ "$(uname -m)" != x86_64 ] || echo -mfpmath=387); do
        quietly gcc -O2 $flags -I. "$tmp/unit.c" -o "$tmp/loose" -lm &&
            equal "$("$tmp/loose")" '0.598 12.182 2.000 9.882'
    done
}

a_mistake_in_a_rule_is_reported_at_its_line() {
    unit '#include "abm.h"' 'ABM_BEGIN' '#define ANT(F) F(int, age)' 'ABM_TYPE(ant, ANT)' \
        'ABM_AGENT_RULE(live, ant) {' 'me->agee++;' 'abm_die(here);' '}' 'ABM_END'
    cc -fsyntax-only -I. "$tmp/unit.c" 2>"$tmp/errors"
    grep -q 'unit.c:6:.*agee' "$tmp/errors" && grep -q 'needs_ABM_DIES' "$tmp/errors" ||
        fail "$(cat "$tmp/errors")"
}

the_manuals_example_builds_in_an_empty_folder() {
    manual_example "$tmp/empty" && cp abm.h "$tmp/empty"
    (cd "$tmp/empty" && quietly cc -O2 main.c -lm -pthread) || return
    equal "$(cd "$tmp/empty" && ABM_KERNEL_PATH='' ./a.out)" done
    [ "$(uname -m)" = x86_64 ] || return
    objdump -d --disassemble=conduct__avx512 "$tmp/empty/a.out" | grep -q 'vmulps.*zmm' ||
        fail "the rule is not vectorised"
}

run it_is_silent_as_c99_and_c11
run it_is_silent_as_cplusplus_11_and_20
run it_goes_before_or_after_windows_h
run it_goes_before_or_after_cl_h_and_agrees_with_it
run clang_cl_parses_the_runtime_and_the_demos
run it_exports_only_abm_names_and_has_no_mutable_globals
run c_and_cplusplus_units_share_one_runtime_and_one_model
run fast_maths_is_refused_unless_the_promise_is_given_up
run maths_stays_right_where_its_bits_cannot
run a_mistake_in_a_rule_is_reported_at_its_line
run the_manuals_example_builds_in_an_empty_folder
summary
