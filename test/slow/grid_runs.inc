# For grids.sh and mpi.sh: runs whose rows divide evenly by none of 2, 3 and 4. The tall
# ones get halos that serve several steps, and the thin ones slabs of a single row.
RUNS='life --size 130x809 --edge wrap --steps 70
life --size 90x5 --cells bytes --rule B36/S23 --steps 9
wave --size 411 --courant 0.6 --steps 350
fhp --size 200x601 --steps 70
fhp --size 70x7 --model 1 --scene box --steps 40'

# each_run LAUNCHER FLAGS...: each gives the hash of single steps on one thread.
each_run() {
    launcher=$1
    shift
    echo "$RUNS" | while read -r command; do
        want=$(export ABM_FUSE=1 && demo $command --device cpu --threads 1 --json </dev/null | key hash)
        got=$($launcher $command "$@" --json </dev/null | key hash)
        [ -n "$got" ] && [ "$got" = "$want" ] || fail "$launcher $command $*: got '$got', want $want"
    done
}
