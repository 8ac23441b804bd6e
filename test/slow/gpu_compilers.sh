# Every source that the demos and the algorithms hand to a GPU's driver compiles for NVIDIA and AMD.
. test/test.sh
. test/card/need.sh

the_runtime_dumps_its_sources() {
    need_card || return
    mkdir "$tmp/sources"
    (
        export ABM_DUMP="$tmp/sources" TEST_ON=opencl
        on_card sh test/hashes.sh && on_card "$BUILD/test/rows" every_sort &&
            on_card "$BUILD/transfer" --device opencl --size 65536 &&
            on_card env ABM_DEVICE=opencl "$BUILD/hello"
    ) >"$tmp/log" 2>&1 || fail "$(cat "$tmp/log")"
    for file in kernels/*.cl; do
        grep -q -r -F "${file##*/}\"" "$tmp/sources" || fail "no source holds $file"
    done
}

compile_each() {
    need clang && need_card || return
    for source in "$tmp"/sources/*; do
        quietly clang -x cl -cl-std=CL1.2 -Xclang -finclude-default-header \
            -Xclang -fdeclare-opencl-builtins -Wdouble-promotion -O1 -S "$@" "$source" -o "$tmp/out.s"
    done
}

they_compile_for_nvidia() { compile_each -target nvptx64-nvidia-nvcl; }
they_compile_for_amd() { compile_each -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib; }

run the_runtime_dumps_its_sources
run they_compile_for_nvidia
run they_compile_for_amd
summary
