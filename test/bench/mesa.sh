# Schelling, boids and wolf-sheep beside Mesa's own examples; mesa_peer.py says how the rules differ.
# PYTHON must have PyPI's mesa (3.3) and networkx. LARGE=1 adds the large sizes, which take minutes.
. test/test.sh
python=${PYTHON:-python3}
"$python" -c 'import mesa, networkx' 2>/dev/null || { echo "no mesa for $python" && exit; }

# beside MODEL STEPS AGENTS SIZE [RADIUS [SIMILAR]]. Populations drift apart, so rates are compared.
beside() {
    theirs=$("$python" test/bench/mesa_peer.py "$@") || exit
    ours=$(demo $1 --steps $2 --agents $3 --size $4 ${5:+--radius $5} ${6:+--similar $6} \
        --device cpu --json | key updates_per_second)
    echo "$theirs" | awk -v model=$1 -v agents=$3 -v ours="$ours" '{
        printf "%-9s %6d agents: %.3g updates a second, Mesa %.3g: %.0f times as fast\n",
            model, agents, ours, $2 / $1, ours * $1 / $2 }'
}

beside schelling 20 8000 100 2 8
beside boids 100 400 150 15
beside wolfsheep 30 1500 100
if [ -n "$LARGE" ]; then
    beside schelling 20 200000 500 1 3
    beside boids 1 80000 400 5
fi
