# test/ranks/ranks.c over ranks. MPIEXEC replaces the default line, which suits MPICH on one node.
# With THOROUGH=1 it also runs on OpenCL, and fails more of its allocations.
. test/test.sh
export UCX_TLS=${UCX_TLS:-self,sm}
MPIEXEC="timeout 300 ${MPIEXEC:-mpiexec -launcher fork -iface lo}"
runtime=$BUILD/obj/mpi/demos/common/abm.o program=$tmp/ranks
[ -z "$THOROUGH" ] || export TEST_STRIDE=7

# It is built with -O1, since a rule stays cut only if its compiler can prove that it may.
need_program() {
    [ -e "$runtime" ] || { skip "no MPI" && return 1; }
    [ -x "$program" ] && return

    ${MPICC:-mpicc} -I. -O1 -DABM_ONLY_VECTOR=0 test/ranks/ranks.c "$runtime" -o "$program" \
        -lm -pthread -ldl || { fail "it does not build" && return 1; }
}

# on RANKS [WORD]: the tests whose names hold the word.
on() { $MPIEXEC -n "$1" "$program" $2 >"$tmp/out" 2>&1 || fail "on $1 ranks: $(cat "$tmp/out")"; }

every_story_is_the_same_on_any_ranks() {
    need_program || return
    on 3
    for ranks in 2 5; do on $ranks across_; done
}

ranks_may_be_on_opencl() {
    need_program && need_opencl || return
    export TEST_DEVICE=opencl
    on 3
}

a_list_of_devices_runs_agents_too() {
    need_program && need_opencl || return
    export TEST_DEVICE=opencl:0,opencl:0,opencl:0
    on 1
}

a_list_of_devices_needs_no_mpi() {
    need_opencl || return
    ${CC:-cc} -I. -O1 -DABM_ONLY_VECTOR=0 -DABM_ASSERTS test/ranks/crew.c -o "$tmp/crew" \
        -lm -pthread -ldl || { fail "it does not build" && return; }
    timeout 300 "$tmp/crew" >"$tmp/out" 2>&1 || fail "$(cat "$tmp/out")"
}

run a_list_of_devices_needs_no_mpi
run every_story_is_the_same_on_any_ranks
if [ -n "$THOROUGH" ]; then
    run a_list_of_devices_runs_agents_too # first, so that the ranks find their kernels built
    run ranks_may_be_on_opencl
fi
summary
