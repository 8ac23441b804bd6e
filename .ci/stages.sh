# The stages of .ci/run, longest first. Each stops at its first failing command.
STAGES=(test slow asan tidy windows aarch64 tsan clang card oclgrind rusticl tcc warnings openmpi format)

STRICT='-std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror'
BITS='hashes same_bits draws checkpoints'
RUNTIME="$BITS rows places agents neighbours checked"
WITHOUT_CLONES='-O1 -g -U__OPTIMIZE__' # one copy of each rule, not three, compiles much sooner

files() { find abm.h kernels demos test -type f | grep -E "$1" | sort; }

# build_in FOLDER ARGUMENTS...: make, with a folder of logs for each stage.
build_in() { make -k BUILD="$OUT/$1" LOGS="$OUT/logs/$STAGE" "${@:2}"; }

# tally SCRIPT: runs a file of tests.
tally() { sh "$1" 2>&1 | awk -v ci=1 -f test/total.awk; }

# The build of the `test` stage, which `slow`, `windows` and the OpenCL devices' stages need.
with_gcc() { build_in gcc CC=gcc CFLAGS="-O2 $STRICT" "$@"; }

stage_test() { with_gcc test; }

stage_slow() {
    [ -x "$OUT/venv/bin/pip" ] || python3 -m venv "$OUT/venv"
    "$OUT/venv/bin/pip" install -q --no-compile -r .ci/requirements.txt
    PATH=$OUT_PATH/venv/bin:$PATH with_gcc slow
}

# Compilers and processors

stage_clang() { TEST_ON=cpu build_in clang CC=clang CFLAGS="-O2 $STRICT" test TEST='hashes same_bits'; }

stage_tcc() { HASH_WAYS=1 build_in tcc CC=tcc CFLAGS='-Wall -Werror' test TEST="$RUNTIME"; }

stage_aarch64() {
    TEST_ON=cpu HASH_WAYS=1 build_in aarch64 CC=aarch64-linux-gnu-gcc \
        CFLAGS="-O2 ${STRICT/c99/gnu99}" RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
        test TEST="$BITS"
}

# MinGW's own isnan sets off -Wfloat-conversion.
stage_windows() {
    export WINEPREFIX=$OUT_PATH/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
    mkdir -p "$WINEPREFIX" && wineserver -p && trap 'wineserver -k' EXIT
    wineboot --init
    HASH_WAYS=1 build_in windows CC=x86_64-w64-mingw32-gcc RUNNER=wine \
        CFLAGS="-O2 $STRICT -Wno-float-conversion" TEST_CFLAGS=-O0 \
        test TEST="hashes $(basename -s .c test/*.c | xargs)"
    BUILD=$OUT/windows EXE=.exe RUNNER=wine NATIVE=$OUT_PATH/gcc tally .ci/windows.sh
}

# Only its headers are unpacked, since installing Open MPI would displace MPICH.
stage_openmpi() {
    rm -rf "$OUT/openmpi" && mkdir "$OUT/openmpi"
    (cd "$OUT/openmpi" && { apt-get download libopenmpi-dev ||
        { apt-get update -q && apt-get download libopenmpi-dev; }; } && dpkg -x ./*.deb .)
    gcc $STRICT -DABM_MPI -I. -isystem "$OUT"/openmpi/usr/lib/*/openmpi/include -fsyntax-only \
        demos/common/*.c
}

# OpenCL devices

stage_card() {
    BUILD=$OUT/gcc sh test/card/run.sh env ABM_DEVICE=cpu TEST_ON=opencl \
        make -k BUILD="$OUT/gcc" LOGS="$OUT/logs/card" CC=gcc CFLAGS="-O2 $STRICT" test
}

# llvmpipe cuts long loops short, which only large runs show.
stage_rusticl() {
    export RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=rusticl.icd
    TEST_ON=opencl with_gcc test TEST=hashes
    for run in 'traffic --vehicles 70000' 'schelling --agents 100000' 'life --size 2000'; do
        "$OUT"/gcc/$run --steps 2 --device cpu --compare opencl
    done
}

stage_oclgrind() { BUILD=$OUT/gcc tally .ci/oclgrind.sh; }

# Sanitizers

stage_asan() {
    ASAN_OPTIONS=allocator_may_return_null=1 LSAN_OPTIONS=suppressions=$PWD/.ci/leaks.txt:print_suppressions=0 \
        build_in asan CC=clang test \
        CFLAGS="$WITHOUT_CLONES -fsanitize=address,undefined -fno-sanitize-recover=all"
}

stage_tsan() {
    TEST_ON=cpu HASH_WAYS=1 TSAN_OPTIONS=halt_on_error=1 build_in tsan CC=clang \
        CFLAGS="$WITHOUT_CLONES -fsanitize=thread" test TEST="hashes rows places agents pool"
}

# Reading the source. The stages above already hold gcc to $STRICT.

stage_warnings() { clang $STRICT -I. -fsyntax-only $(files '\.c$'); }

# One process a file: in a second, clang-tidy 14's analyser no longer knows va_start.
stage_tidy() {
    {
        echo abm.h -- -x c -DABM_IMPLEMENTATION
        files '^demos/.*\.c$' | sed 's/$/ --/'
        files '^test/.*\.c$' | sed 's/$/ --checks=-clang-analyzer-* --/'
    } | sed 's/$/ -I. -std=c99/' | xargs -L 1 clang-tidy --quiet 2>&1 | sed '/generated.$/d'
}

stage_format() { clang-format --dry-run -Werror -ferror-limit=1 $(files '\.(c|h|cl)$'); }
