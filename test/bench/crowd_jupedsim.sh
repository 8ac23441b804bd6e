# Two of the crowd's scenes beside JuPedSim's collision-free speed model, from the same places, each
# on one thread. PYTHON must have PyPI's jupedsim.
. test/test.sh
python=${PYTHON:-python3}
"$python" -c 'import jupedsim' 2>/dev/null || { echo "no jupedsim for $python" && exit; }

# beside NAME X0 Y0 X1 Y1: a scene, and the rectangle that everyone goes to.
beside() {
    scene=demos/crowd/scenes/$1.scene
    set -- "$@" "$(demo crowd --scene $scene --device cpu --threads 1 --json)"
    demo crowd --scene $scene --steps 0 --out "$tmp/start.txt" >/dev/null || exit
    theirs=$("$python" test/bench/jupedsim_peer.py $scene "$tmp/start.txt" $2 $3 $4 $5) || exit
    echo "$theirs" | awk -v name=$1 -v empty="$(echo "$6" | key evacuation_seconds)" \
        -v spent="$(echo "$6" | key seconds)" '{
        printf "%-10s empties in %.1f s, computed in %.3f s; JuPedSim %.1f s, in %.3f s: %.0f times as long\n",
            name, empty, spent, $1, $2, $2 / spent }'
}

beside corner 11 10 12 12
beside bottleneck 16 -5 17 5
