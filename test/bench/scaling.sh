# The lattice gas under MPI: strong and weak scaling for as many ranks as there are cores, each on
# one thread, and then a projection. MPIEXEC replaces the default line, which suits MPICH on one node.
. test/test.sh
[ -x "$BUILD/fhp-mpi" ] || { echo "no MPI" && exit; }
export UCX_TLS=${UCX_TLS:-self,sm}
MPIEXEC=${MPIEXEC:-mpiexec -launcher fork -iface lo}
cores=${RANKS:-$(getconf _NPROCESSORS_ONLN)} side=8192
gas='--model 1 --scene box --density 0.25 --steps 384 --device cpu --json'

best() { for round in 1 2 3; do "$@" $gas | key updates_per_second; done | sort -g | tail -n 1; }
on() { best $MPIEXEC -n "$1" "$BUILD/fhp-mpi" --threads 1 --size "$2"; }

one=$(on 1 $side)
[ -n "$one" ] || exit 1
echo "measured, FHP-I: strong on ${side}x$side, and weak on that much a rank"
printf '%5s %9s %10s %9s %10s %14s\n' ranks Gnodes/s strong Gnodes/s weak 'of N threads'
for ranks in $(awk -v most="$cores" 'BEGIN { for (n = 2; n < most; n *= 2) print n; print most }'); do
    echo $ranks "$(on $ranks $side) $(on $ranks ${side}x$((side * ranks)))" \
        "$(best demo fhp --threads $ranks --size $side)" | awk -v one="$one" '{
        printf "%5d %9.1f %9.0f%% %9.1f %9.0f%% %13.0f%%\n", $1, $2 / 1e9, 100 * $2 / $1 / one,
            $3 / 1e9, 100 * $3 / $1 / one, 100 * $2 / $4 }' || exit
done
awk -v rate="$one" -v side=$side -f test/bench/projection.awk
