# faults.c with every kind of fault, under the address, leak and undefined-behaviour sanitizers.
. test/test.sh
. test/card/need.sh

mkdir "$tmp/bin"
printf 'leak:%s\n' libpocl libLLVM libclang >"$tmp/drivers"
export OCL_ICD_VENDORS=pocl.icd # other drivers leak in their own ways
export LSAN_OPTIONS="suppressions=$tmp/drivers:print_suppressions=0"
${CC:-cc} -I. -g -fsanitize=address,undefined -fno-sanitize-recover=all -DFAULTS_EVERYWHERE \
    test/faults.c -o "$tmp/bin/faults" -lm -pthread -ldl

allocations_and_threads_can_fail() {
    passes env TEST_ON=cpu "$tmp/bin/faults"
    equal "$(ls -A "$tmp/bin")" faults # no failed save left a temporary file
}

allocations_and_opencl_calls_can_fail() {
    need_card || return
    passes on_card env TEST_ON=opencl "$tmp/bin/faults"
}

run allocations_and_threads_can_fail
run allocations_and_opencl_calls_can_fail
summary
