# More threads than free cores: the time of short steps on one core, against one thread's.
. test/test.sh
command -v taskset >/dev/null || { echo "no taskset" && exit; }

core=$(taskset -cp $$ | sed 's/.*: *\([0-9]*\).*/\1/')
for threads in 1 2 8 32; do
    seconds=$(ABM_FUSE=1 taskset -c "$core" "$BUILD/wave" --device cpu --threads $threads \
        --size 512 --steps 5000 --json | key seconds)
    awk -v n=$threads -v t="$seconds" -v one="${one:=$seconds}" \
        'BEGIN { printf "%2d threads: %.3f s, %.2f times one thread\n", n, t, t / one }' || exit
done
