# The agent models at their usual benchmark sizes, their growth, and their bytes an agent.
# ABM_DEVICE picks the device. Ten times the agents should cost each at most 1.5 times as much.
. test/bench/bench.sh

size() {
    rates "demo $*" | awk -v run="$*" '{ printf "%8.1f ns  %s\n", 1e9 / $1, run }' || exit
}

growth() {
    rates "demo $1 --agents 1e5 $2 --steps 20" "demo $1 --agents 1e6 $3 --steps 20" | awk -v model=$1 '{
        printf "%-10s %.1f ns at 100,000 and %.1f at 1 million: %.2f times\n", model, 1e9 / $1,
            1e9 / $2, $1 / $2 }' || exit
}

size schelling --size 500 --agents 200000 --radius 1 --similar 3 --steps 20
size schelling --size 100 --agents 8000 --radius 2 --similar 8 --steps 20
size boids --size 400 --agents 80000 --radius 5 --steps 30
size boids --size 150 --agents 400 --radius 15 --steps 100
size wolfsheep --size 100 --agents 1500 --steps 100
size sugarscape --size 500 --steps 50
size test/bench/circles --agents 1e6 --steps 5

growth boids "--size 447.2 --radius 5" "--size 1414.2 --radius 5"
growth schelling

demo epidemic --agents 19e6 --seeds 10000 --steps 10 --json >"$tmp/city.json" || exit
awk -v rate="$(key updates_per_second <"$tmp/city.json")" \
    -v bytes="$(key bytes_per_agent <"$tmp/city.json")" \
    'BEGIN { printf "epidemic   19 million: %.2f ns and %.1f bytes an agent\n", 1e9 / rate, bytes }'
