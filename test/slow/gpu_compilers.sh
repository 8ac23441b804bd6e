# Every source that the demos and the algorithms hand to a GPU's driver compiles for NVIDIA, AMD and
# Intel, and keeps its variables in registers. None of this needs a GPU. To check other programs
# instead, run them on the card with ABM_DUMP=FOLDER, and then this with SOURCES=FOLDER.
. test/test.sh
. test/card/need.sh

OPENCL='-x cl -cl-std=CL1.2 -Xclang -finclude-default-header -Xclang -fdeclare-opencl-builtins'
LIBCLC=/usr/lib/clc/nvptx64--nvidiacl.bc
sources=${SOURCES:-$tmp/sources}

# Rules that index a private array by a variable, and so may have a stack frame.
# They are the crowd's, the lattice gas's start, the culture's two and the search for the k nearest.
WITH_PRIVATE_ARRAYS='look set_scene settle borrow abm__find_limits'

the_runtime_dumps_its_sources() {
    need_card || return
    mkdir "$sources"
    (
        export ABM_DUMP="$sources" TEST_ON=opencl
        on_card sh test/hashes.sh && on_card "$BUILD/test/rows" every_sort &&
            on_card "$BUILD/transfer" --device opencl --size 65536 &&
            on_card env ABM_DEVICE=opencl "$BUILD/hello"
    ) >"$tmp/log" 2>&1 || fail "$(cat "$tmp/log")"

    for file in kernels/*.cl; do
        case $file in kernels/abm_*) continue ;; esac
        grep -q -r -F "${file##*/}\"" "$sources" || fail "no source holds $file"
    done
}

have_sources() {
    [ -d "$sources" ] && return
    skip "no sources were dumped"
    return 1
}

compile_each() {
    need clang && have_sources || return
    for source in "$sources"/*.cl; do
        quietly clang $OPENCL -Wdouble-promotion -O1 -S "$@" "$source" -o "$tmp/out.s"
    done
}

they_compile_for_nvidia() { compile_each -target nvptx64-nvidia-nvcl; }
they_compile_for_amd() { compile_each -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib; }

# The rule that a source was made for, which its last lines name.
rule_of() { sed -n 's/^ABM__RUN_[A-Z_]*(\([A-Za-z0-9_]*\),.*/\1/p' "$1" | tail -n 1; }

# Reads what ptxas -v says, and prints each function that has a stack frame or spills.
offenders() {
    awk -v rule="$1" -v excused=" $WITH_PRIVATE_ARRAYS " '
        /Function properties for/ { name = $NF == "abm__rule" ? rule : $NF }
        /bytes stack frame/ {
            functions++
            if ($5 > 0 || ($1 > 0 && !index(excused, " " name " "))) print name ":" $0
        }
        END { if (!functions) print "ptxas listed no function" }'
}

# A clang cannot read the bitcode of a later one.
clang_for_libclc() {
    for candidate in clang $(ls /usr/lib/llvm-*/bin/clang 2>/dev/null); do
        "$candidate" -w -x ir -S -emit-llvm -Xclang -disable-llvm-passes $LIBCLC -o "$tmp/libclc.ll" \
            -target nvptx64-nvidia-nvcl 2>/dev/null && echo "$candidate" && return
    done
    return 1
}

# libclc stands in for NVIDIA's built-in functions, and clang for its front end.
none_spills_or_has_a_stack_frame_on_nvidia() {
    need clang ptxas && have_sources || return
    compiler=$(clang_for_libclc) || { skip "no libclc, or no clang that reads it" && return; }

    for source in "$sources"/*.cl; do
        quietly $compiler $OPENCL -w -O3 -S -target nvptx64-nvidia-nvcl -march=sm_75 \
            -Xclang -mlink-builtin-bitcode -Xclang $LIBCLC "$source" -o "$tmp/out.ptx" || continue
        ptxas -v -arch=sm_90 "$tmp/out.ptx" -o "$tmp/out.cubin" >"$tmp/report" 2>&1 ||
            fail "$source: $(grep -v 'ptxas info' "$tmp/report" | head -n 5)"
        offenders "$(rule_of "$source")" <"$tmp/report" >"$tmp/offenders"
        [ ! -s "$tmp/offenders" ] || fail "$(cat "$tmp/offenders")"
    done
}

intels_compiler_builds_them() {
    need ocloc && have_sources || return
    for source in "$sources"/*.cl; do
        ocloc compile -file "$source" -device skl -options '-cl-std=CL1.2' -out_dir "$tmp/intel" \
            >"$tmp/report" 2>&1 && grep -q 'Build succeeded' "$tmp/report" ||
            fail "$source: $(head -n 20 "$tmp/report")"
    done
}

[ -n "$SOURCES" ] || run the_runtime_dumps_its_sources
run they_compile_for_nvidia
run they_compile_for_amd
run none_spills_or_has_a_stack_frame_on_nvidia
run intels_compiler_builds_them
summary
