# The stages of .ci/run, longest first. Each stops at its first failing command.
STAGES=(bare slow tidy asan generate windows web python test clang aarch64 tsan oclgrind tcc
    warnings openmpi format scripts)

# These would take the run past half an hour, so they run only when named, after `bare`. The last
# three also fetch a gigabyte or more from conda-forge.
NAMED_STAGES=(slowest card rusticl newest intel openmpi_run)

STRICT='-std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror'
BITS='hashes same_bits draws checkpoints'
RUNTIME="$BITS rows places agents neighbours checked"
SANITIZED='-O0 -g1 -DABM_ASSERTS' # optimised, a sanitized rule can take a minute to compile

files() { find abm.h kernels demos test -type f | grep -E "$1" | sort; }

# build_in FOLDER ARGUMENTS...: make, with a folder of logs for each stage.
build_in() { make -k BUILD="$OUT/$1" LOGS="$OUT/logs/$STAGE" "${@:2}"; }

# tally SCRIPT: runs a file of tests.
tally() { sh "$1" 2>&1 | awk -v ci=1 -f test/total.awk; }

# The build of the `bare` stage, which `test`, `slow`, `windows` and the OpenCL devices' stages use.
with_gcc() { build_in gcc CC=gcc CFLAGS="-O2 $STRICT" "$@"; }

# The README's promise: no OpenCL driver, and `make run` with its own flags from nothing built.
# Tests that need a driver may skip here, and in no other stage.
stage_bare() {
    mkdir -p "$OUT/no-drivers"
    export OCL_ICD_VENDORS=$OUT_PATH/no-drivers CI=

    rm -rf "$OUT/bare"
    make BUILD="$OUT/bare" run | tee "$OUT/bare.txt"
    grep -q hash "$OUT/bare.txt"
    if "$OUT/bare/traffic" --device opencl --steps 0; then return 1; fi

    with_gcc test
}

stage_test() { with_gcc test; }

# from_pypi NAME ARGUMENTS...: installs into an environment of that name, and puts it on the path.
from_pypi() {
    [ -x "$OUT/$1/bin/pip" ] || python3 -m venv "$OUT/$1"
    "$OUT/$1/bin/pip" install -q --no-compile "${@:2}"
    PATH=$OUT_PATH/$1/bin:$PATH
}

SLOWEST='agents card classroom crowd faults golly gpu_compilers grids million traffic'

stage_slow() {
    local others
    others=$(basename -s .sh test/slow/*.sh | grep -v -x -E "dieharder|${SLOWEST// /|}" | xargs)
    from_pypi venv -r .ci/requirements.txt
    with_gcc slow SLOW="$others"
}

stage_slowest() {
    command -v ocloc || apt-get install -qy --no-install-recommends intel-opencl-icd
    from_pypi venv -r .ci/requirements.txt
    with_gcc slow SLOW="$SLOWEST"
}

# Debian's own Python, since selenium comes from Debian.
stage_web() {
    with_gcc all web WEB_CFLAGS="-O2 -msimd128 $STRICT"
    BUILD=$OUT/gcc /usr/bin/python3 test/web/pages.py 2>&1 | awk -v ci=1 -f test/total.awk
}

# The examples are held to the hashes of the demos that `bare` built.
stage_python() {
    from_pypi python -r test/python/requirements.txt
    export PYTHONPATH=$PWD/demos/python ABM_CACHE=$OUT_PATH/python/libraries

    mypy --strict --cache-dir "$OUT/python/mypy" demos/python
    BUILD=$OUT/gcc pytest -q -p no:cacheprovider test/python
    jupyter execute demos/python/epidemic.ipynb
}

# Compilers and processors

stage_clang() { TEST_ON=cpu build_in clang CC=clang CFLAGS="-O2 $STRICT" test TEST="$RUNTIME"; }

# generated WAYS SEED...: the seeds are picked so that each gives another family of models.
generated() {
    local seed
    for seed in "${@:2}"; do
        BUILD=$OUT/$STAGE test/generate/run.sh --ways "$1" --scenes 8 "$seed"
    done
}

WALKERS=9 FLOATERS=13 ROWS=39 GRIDS=33 BITS_GRIDS=22

stage_generate() {
    generated gcc,clang $WALKERS $FLOATERS $ROWS $GRIDS $BITS_GRIDS
    generated opencl,devices,mpi $GRIDS
    generated ranks3 $WALKERS
}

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
        test TEST="$BITS rows places agents buffers pool opencl limits common_csv common_text"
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
# Mesa 22 is too slow to compile five of the demos, and crashes on the network's rule.
stage_rusticl() {
    export RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=rusticl.icd
    export HASH_EXCEPT='crowd|culture|highway|network|sugarscape|wolfsheep'
    TEST_ON=opencl with_gcc test TEST=hashes
    for run in 'traffic --vehicles 70000' 'schelling --agents 100000' 'life --size 2000'; do
        "$OUT"/gcc/$run --steps 2 --device cpu --compare opencl
    done
}

stage_oclgrind() {
    with_gcc all "$OUT"/gcc/test/{checkpoints,rows,slow/card_local}
    BUILD=$OUT/gcc tally .ci/oclgrind.sh
}

# Sanitizers

stage_asan() {
    export ASAN_OPTIONS=allocator_may_return_null=1
    export LSAN_OPTIONS=suppressions=$PWD/.ci/leaks.txt:print_suppressions=0
    TEST_ON=cpu HASH_WAYS=1 build_in asan CC=gcc test \
        TEST="$(cd test && echo *.c) hashes common.sh crowd_plans network" \
        CFLAGS="$SANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all"
}

stage_tsan() {
    TEST_ON=cpu HASH_WAYS=1 TSAN_OPTIONS=halt_on_error=1 build_in tsan CC=gcc \
        CFLAGS="$SANITIZED -fsanitize=thread" test TEST="hashes rows additions agents pool"
}

# Reading the source. The stages above already hold gcc to $STRICT.

WITH_MPI='^test/ranks/(ranks|tap)'
mpi_flags() { echo -DABM_MPI $(mpicc -show | grep -o -- '-I[^ ]*' | sed 's/-I/-isystem /'); }

stage_warnings() {
    clang $STRICT -I. -fsyntax-only $(files '\.c$' | grep -v -E "$WITH_MPI")
    clang $STRICT -I. -fsyntax-only $(mpi_flags) demos/common/{abm,ranks}.c $(files "$WITH_MPI.*\.c$")
}

# One process a file: in a second, clang-tidy 14's analyser no longer knows va_start.
stage_tidy() {
    {
        echo abm.h -- -x c -DABM_IMPLEMENTATION $(mpi_flags)
        files '^demos/.*\.c$' | sed 's/$/ --/'
        files '^test/.*\.c$' | grep -v -E "$WITH_MPI" | sed 's/$/ --checks=-clang-analyzer-* --/'
        files "$WITH_MPI.*\.c$" | sed "s|$| --checks=-clang-analyzer-* -- $(mpi_flags)|"
    } | sed 's/$/ -I. -std=c99/' | xargs -L 1 clang-tidy --quiet 2>&1 | sed '/generated.$/d'
}

stage_format() { clang-format --dry-run -Werror -ferror-limit=1 $(files '\.(c|cpp|h|cl)$'); }

stage_scripts() {
    NODE_PATH=/usr/share/nodejs eslint --format unix demos/web
    from_pypi linters ruff==0.17.8
    ruff check --no-cache --select E,F,W,I,B --line-length 100 $(files '\.py$')
}

# Tools that are newer than Debian's, or that would displace its own. They need micromamba.

# from_conda NAME PACKAGES...: installs them once, and sets $tools to their folder.
from_conda() {
    tools=$OUT_PATH/conda/$1
    [ -d "$tools/conda-meta" ] ||
        micromamba create -q -y -p "$tools" --override-channels -c conda-forge "${@:2}"
}

# as_cplusplus COMPILER: the runtime and models of each kind are silent, and 1.0.0's program runs.
as_cplusplus() {
    local standard program=test/released/programs/switches
    for standard in 11 23; do
        printf '#include "%s"\n' abm.h test/pond.cl kernels/boids.cl |
            "$1" -x c++ -O2 ${STRICT/c99/c++$standard} -DABM_IMPLEMENTATION -I. -fsyntax-only -
    done

    "$1" -O2 -I. $program.cpp -o "$OUT/switches" -pthread
    "$OUT/switches" | diff $program.txt -
}

# as_c COMPILER: the demos are silent, and 1.0.0's program of the whole vocabulary gives its hashes.
# Only C++ deprecates arithmetic between an enum and a float, and the demos are C.
as_c() {
    local program=test/released/programs/meadow
    "$1" --version
    "$1" $STRICT -Wno-enum-float-conversion -I. -fsyntax-only \
        $(files '^demos/[^/]*\.c$|^demos/common/.*\.c$')
    "$1" -O2 $STRICT -I. $program.c -o "$OUT/meadow" -lm -pthread
    "$OUT/meadow" | diff $program.txt -
}

stage_newest() {
    from_conda compilers gcc_linux-64 gxx_linux-64 clang clangxx
    local gnu=$tools/bin/x86_64-conda-linux-gnu llvm=$tools/bin/clang

    as_c "$gnu-gcc"
    as_c "$llvm"
    GCC=$gnu-gcc CLANG=$llvm generated gcc,clang $WALKERS $FLOATERS $GRIDS
    as_cplusplus "$gnu-g++"
    as_cplusplus "$llvm++"
}

# It caches no kernel, so it gets few tests. It does not promise to divide exactly, so the runtime
# says that its floats may differ, and test/same_bits.c would fail for that alone.
stage_intel() {
    from_conda intel intel-opencl-rt
    export OCL_ICD_VENDORS=$tools/etc/OpenCL/vendors

    with_gcc all
    "$OUT/gcc/traffic" --device list | grep 'opencl:0.*Intel'
    TEST_ON=opencl with_gcc test TEST='hashes draws'
}

stage_openmpi_run() {
    from_conda openmpi openmpi
    export OMPI_CC=gcc MPIEXEC="$tools/bin/mpiexec --allow-run-as-root --oversubscribe \
        --bind-to none --mca pml ob1 --mca btl self,sm"
    export MPICC=$tools/bin/mpicc BUILD=$OUT/openmpi-run

    build_in openmpi-run CC=gcc CFLAGS='-O1 -DABM_ONLY_VECTOR=0 -DABM_ASSERTS' "$BUILD/traffic" \
        "$BUILD"/{fhp,life,wave,boids,schelling,sugarscape,wolfsheep,epidemic,network}{,-mpi}
    tally test/slow/mpi.sh
    THOROUGH=1 tally test/slow/ranks.sh
}
