# The wave beside Devito (PyPI), which PYTHON must have. devito_peer.py says how the two differ.
. test/test.sh
python=${PYTHON:-python3}
"$python" -c 'import devito' 2>/dev/null || { echo "no devito for $python" && exit; }

for side in 400 4000; do
    steps=$((side == 400 ? 20000 : 320))
    for threads in 1 2; do
        theirs=$(OMP_NUM_THREADS=$threads "$python" test/bench/devito_peer.py $side $steps) || exit
        demo wave --size $side --steps $steps --device cpu --threads $threads --json | key seconds |
            awk -v theirs="$theirs" -v label="${side}x$side, $steps steps, threads: $threads" '{
                printf "%-36s %.3f s, Devito %.3f s: %.2f times as fast\n", label, $1, theirs, theirs / $1 }'
    done
done
