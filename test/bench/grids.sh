# The grid models by size, on small grids by threads, and in bytes a cell. ABM_DEVICE picks the
# device. LARGE=1 runs the thesis's whole sweep: every side from 100 to 4000 in hundreds.
. test/bench/bench.sh
sides='100 200 400 1000 2000 3000 4000'
[ -z "$LARGE" ] || sides=$(seq 100 100 4000)

echo "1,000 steps, in 10^9 cells a second"
printf '%6s %10s %10s %10s %10s\n' side life-bytes life-bits wave fhp-I
for side in $sides; do
    run="--size $side --steps 1000"
    rates "demo life --cells bytes $run" "demo life $run" "demo wave $run" \
        "demo fhp --model 1 --scene box $run" | awk -v side=$side '{
        printf "%6d %10.1f %10.1f %10.1f %10.1f\n", side, $1 / 1e9, $2 / 1e9, $3 / 1e9, $4 / 1e9
        exit !NF }' || exit
done

echo "64x64: the rate on two threads, over that on one"
for model in 'life --cells bytes' life wave 'fhp --scene box'; do
    run="demo $model --size 64 --steps 50000 --device cpu --threads"
    rates "$run 1" "$run 2" | awk -v model="$model" '{ printf "%6.2f  %s\n", $2 / $1, model }' || exit
done

[ -x /usr/bin/time ] || { echo "no GNU time, so no memory figures" && exit; }
peak() { /usr/bin/time -f %M "$BUILD/$@" --steps 20 --device cpu --json 2>&1 >/dev/null; }
echo "bytes a cell: the growth of peak memory from 2000x2000 to 8000x8000"
for model in 'life --cells bytes' life wave 'fhp --scene box --model 1' 'fhp --scene box'; do
    for side in 2000 8000; do peak $model --size $side; done |
        awk -v model="$model" '{ kb[NR] = $1 }
            END { printf "%6.2f  %s\n", (kb[2] - kb[1]) * 1024 / 60e6, model }' || exit
done
