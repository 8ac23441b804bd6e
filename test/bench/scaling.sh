# The lattice gas under MPI: strong and weak scaling for as many ranks as there are cores, each on
# one thread, and then a projection. MPIEXEC replaces the default line, which suits MPICH on one node.
. test/bench/bench.sh
[ -x "$BUILD/fhp-mpi" ] || { echo "no MPI" && exit; }
export UCX_TLS=${UCX_TLS:-self,sm}
MPIEXEC=${MPIEXEC:-mpiexec -launcher fork -iface lo}
cores=${RANKS:-$(getconf _NPROCESSORS_ONLN)} side=8192
gas='--model 1 --scene box --density 0.25 --steps 384 --device cpu'

# on RANKS SIZE
on() { $MPIEXEC -n "$1" "$BUILD/fhp-mpi" $gas --threads 1 --size "$2" --json; }

echo "measured, FHP-I: strong on ${side}x$side, and weak on that much a rank"
printf '%5s %9s %10s %9s %10s %14s\n' ranks Gnodes/s strong Gnodes/s weak 'of N threads'
for ranks in $(awk -v most="$cores" 'BEGIN { for (n = 2; n < most; n *= 2) print n; print most }'); do
    rates "on 1 $side" "on $ranks $side" "on $ranks ${side}x$((side * ranks))" \
        "demo fhp $gas --threads $ranks --size $side" >"$tmp/rates" || exit
    awk -v n=$ranks '{ printf "%5d %9.1f %9.0f%% %9.1f %9.0f%% %13.0f%%\n", n, $2 / 1e9,
        100 * $2 / n / $1, $3 / 1e9, 100 * $3 / n / $1, 100 * $2 / $4 }' "$tmp/rates"
done
awk -v rate="$(cut -d ' ' -f 1 "$tmp/rates")" -v side=$side -f test/bench/projection.awk
