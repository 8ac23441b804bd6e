# Each model's rate on the CPU path, its share of the machine's limit, its growth at ten times the
# size, and its rate on OpenCL. README.md says how the operations and bytes were counted.
. test/bench/bench.sh
cores=$(getconf _NPROCESSORS_ONLN)
opencl=$(demo traffic --device list | grep opencl:0)

${CC:-cc} -O3 -march=native -I. test/bench/peak.c "$BUILD/obj/libdemo.a" -o "$tmp/peak" \
    -lm -pthread -ldl || exit
set -- $({ for core in $(seq "$cores"); do "$tmp/peak" & done; wait; } |
    awk '{ bits += $1; bytes += $2 } END { print bits, bytes }')
bits=$1 bytes=$2
awk -v bits="$bits" -v bytes="$bytes" -v cores="$cores" 'BEGIN {
    printf "%d cores: %.3g 32-bit operations and %.3g bytes a second\n", cores, bits / 32, bytes }'

# model NAME BITS BYTES COMMAND SIZE TEN_TIMES: an update's bits of arithmetic and bytes of memory.
model() {
    rates "demo $4 $5 --device cpu" "demo $4 $6 --device cpu" ${opencl:+"demo $4 $5 --device opencl"} |
        awk -v name="$1" -v arithmetic=$(($2)) -v memory="$3" -v bits="$bits" -v bytes="$bytes" '{
            printf "%-10s %9.2e %9.0f%% %6.0f%% %6.2f", name, $1, 100 * $1 * arithmetic / bits,
                100 * $1 * memory / bytes, $1 / $2
            if (NF > 2) printf " %9.2e %6.2f", $3, $3 / $1
            print ""; exit NF < 2 }' || exit
}

awk -v n=80000 -f test/bench/crossing.awk >"$tmp/small.scene"
awk -v n=800000 -f test/bench/crossing.awk >"$tmp/large.scene"
printf '%-10s %9s %10s %7s %6s %9s %6s\n' model updates/s arithmetic memory growth OpenCL 'of CPU'
model traffic '110 * 32' 30 'traffic --density 25' '--vehicles 1e6 --steps 200' '--vehicles 1e7 --steps 30'
model life-bytes '9 * 8' 2 'life --cells bytes' '--size 4096 --steps 600' '--size 12953 --steps 100'
model life-bits 45 0.25 life '--size 4096 --steps 3000' '--size 12953 --steps 500'
model wave '9 * 32' 12 wave '--size 4000 --steps 320' '--size 12649 --steps 128'
model fhp 72 1.625 'fhp --model 1 --scene box --density 0.25' '--size 8192 --steps 384' \
    '--size 25906 --steps 192'
model boids '39 * 17 * 32' 32 'boids --radius 5 --steps 30' '--agents 8e4 --size 400' \
    '--agents 8e5 --size 1264.9'
model crowd '(16 * 140 + 500) * 32' 232 'crowd --steps 40' "--scene $tmp/small.scene" \
    "--scene $tmp/large.scene"
