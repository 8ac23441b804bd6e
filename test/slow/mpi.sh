# The demos under mpiexec. MPIEXEC replaces the default line, which suits MPICH on one node.
. test/test.sh
. test/slow/grid_runs.inc
export UCX_TLS=${UCX_TLS:-self,sm}
MPIEXEC="timeout 60 ${MPIEXEC:-mpiexec -launcher fork -iface lo}"

need_mpi() {
    [ -x "$BUILD/life-mpi" ] && return
    skip "no MPI"
    return 1
}

# on RANKS DEMO FLAGS...
on() {
    count=$1 program=$2
    shift 2
    $MPIEXEC -n "$count" "$BUILD/$program-mpi" "$@" </dev/null
}

ranks_on_the_cpu_give_one_hash() {
    need_mpi || return
    for ranks in 1 2 3 5; do each_run "on $ranks" --device cpu --threads $((5 / ranks)); done
}

ranks_on_opencl_give_that_hash() {
    export POCL_DEVICES='pthread pthread'
    need_mpi && need_opencl || return
    for ranks in 2 3; do each_run "on $ranks" --device opencl; done
}

AGENT_DEMOS='boids schelling sugarscape wolfsheep epidemic network'

# hash_on LAUNCHER DEMO DEVICE
hash_on() { $1 "$2" --steps 12 --device "$3" --threads 1 --json </dev/null | key hash; }

agents_give_one_hash_on_any_ranks() {
    need_mpi || return
    for name in $AGENT_DEMOS; do
        want=$(hash_on demo $name cpu)
        for ranks in 1 2 3 5; do
            equal "$name $(hash_on "on $ranks" $name cpu)" "$name ${want:-none}"
        done
    done
}

agents_give_that_hash_on_lists_of_devices() {
    need_mpi && need_opencl || return
    for name in $AGENT_DEMOS; do
        want=$(hash_on demo $name cpu)
        equal "$name $(hash_on demo $name opencl:0,opencl:0)" "$name ${want:-none}"

        for list in opencl:0,opencl:0 opencl:0,opencl:0,opencl:0; do
            equal "$name $(hash_on 'on 1' $name $list)" "$name ${want:-none}"
        done
    done
}

# same_output ENDING DEMO FLAGS...: three ranks write the same files, and print one summary.
same_output() {
    ending=$1
    shift
    for way in one three; do
        if [ $way = one ]; then launcher=demo; else launcher='on 3'; fi
        $launcher "$@" --steps 20 --every 10 --device cpu --json --out "$tmp/$way.$ending" \
            --out "$tmp/$way.png" --stats "$tmp/$way.stats.csv" >"$tmp/$way.json"
    done

    for kind in $ending png stats.csv; do
        cmp -s "$tmp/one.$kind" "$tmp/three.$kind" || fail "$*: the .$kind files differ"
    done
    equal "$(grep -o '"hash"' "$tmp/three.json")" '"hash"'
}

files_and_figures_do_not_depend_on_the_ranks() {
    need_mpi || return
    same_output rle life --pattern demos/life/gun.rle --size 50x11
    same_output npy wave --size 40
    same_output npy fhp --obstacles test/fuzz/pbm/plain.pbm --size 100x50
    same_output csv wolfsheep
    same_output csv network
}

a_checkpoint_moves_between_rank_counts() {
    need_mpi || return
    on 3 wave --size 40 --steps 7 --save "$tmp/a.abm" >/dev/null
    equal "$(on 2 wave --resume "$tmp/a.abm" --steps 8 --json | key hash)" \
        "$(demo wave --size 40 --steps 15 --json | key hash)"

    on 3 sugarscape --steps 7 --save "$tmp/b.abm" >/dev/null
    equal "$(on 5 sugarscape --resume "$tmp/b.abm" --steps 8 --json | key hash)" \
        "$(demo sugarscape --steps 15 --json | key hash)"

    on 2 network --steps 7 --save "$tmp/c.abm" >/dev/null
    equal "$(on 3 network --resume "$tmp/c.abm" --steps 8 --json | key hash)" \
        "$(demo network --steps 15 --json | key hash)"
}

a_sweep_shares_its_runs_among_the_ranks() {
    need_mpi || return
    flags='wolfsheep --sweep regrowth=5,10 --repeat 2 --steps 9 --json'
    demo $flags --stats "$tmp/one.csv" >"$tmp/one.json"
    on 3 $flags --stats "$tmp/three.csv" >"$tmp/three.json"

    cmp -s "$tmp/one.csv" "$tmp/three.csv" || fail "the samples differ"
    hashes='"hash": *"[0-9a-f]*"'
    equal "$(grep -o "$hashes" "$tmp/three.json")" "$(grep -o "$hashes" "$tmp/one.json")"
}

# ends WORDS COMMAND...: it fails in good time, and says so once.
ends() {
    words=$1
    shift
    "$@" >"$tmp/out" 2>"$tmp/err"
    status=$?

    timed_out=124
    [ $status != 0 ] && [ $status != $timed_out ] || fail "$*: status $status"
    [ "$(grep -c -F -e "$words" "$tmp/err")" = 1 ] || fail "$*: want '$words' once in: $(cat "$tmp/err")"
}

there_may_be_more_ranks_than_rows() {
    need_mpi || return
    for size in 100x3 100x4; do
        equal "$(on 4 life --size $size --json | key hash)" "$(demo life --size $size --json | key hash)"
    done
}

a_failure_on_one_rank_ends_them_all() {
    need_mpi || return
    life=$BUILD/life-mpi
    ends 'opencl:99' $MPIEXEC -n 2 "$life" --device cpu : -n 1 "$life" --device opencl:99
    ends 'absent.rle' $MPIEXEC -n 1 "$life" --pattern demos/life/gun.rle : \
        -n 1 "$life" --pattern "$tmp/absent.rle"

    # One rank has room for its first buffer, but not for the second, which a step needs.
    large='--cells bytes --size 20000x30000 --steps 1 --threads 1 --device cpu'
    ends 'memory' $MPIEXEC -n 1 "$life" $large : \
        -n 1 sh -c 'ulimit -v 550000 && exec "$@"' sh "$life" $large

    ends 'a.rle' on 2 life --out "$tmp/absent/a.rle"
}

# peak_kib SIDE: the most memory that any of four ranks takes, for a pond of that side.
peak_kib() {
    rm -f "$tmp/peaks"
    $MPIEXEC -n 4 /usr/bin/time -a -o "$tmp/peaks" -f %M "$BUILD/wave-mpi" --size "$1" --steps 4 \
        --threads 1 --device cpu --out "$tmp/z.npy" >/dev/null || fail "status $?" >&2
    sort -n "$tmp/peaks" | tail -n 1
}

# One copy of the pond takes 141,000 KiB, and a rank has a quarter of two. What MPI itself takes
# differs between machines, so a run with next to no pond is subtracted.
no_rank_holds_the_whole_grid() {
    need_mpi && need /usr/bin/time || return
    between $(($(peak_kib 6000) - $(peak_kib 16))) 60000 100000
}

run ranks_on_the_cpu_give_one_hash
run ranks_on_opencl_give_that_hash
run agents_give_one_hash_on_any_ranks
run agents_give_that_hash_on_lists_of_devices
run a_sweep_shares_its_runs_among_the_ranks
run files_and_figures_do_not_depend_on_the_ranks
run a_checkpoint_moves_between_rank_counts
run there_may_be_more_ranks_than_rows
run a_failure_on_one_rank_ends_them_all
run no_rank_holds_the_whole_grid
summary
