# The traffic paper's experiments, on the CPU path and on OpenCL. LARGE=1 runs every power of two.
. test/test.sh
sizes='128 1024 16384 131072 1048576 2097152'
[ -z "$LARGE" ] || sizes=$(awk 'BEGIN { for (n = 128; n <= 2097152; n *= 2) print n }')
opencl=$(demo traffic --device list | grep -c opencl:0)

# steps VEHICLES UPDATES: about that many updates, in 4 to 2,000 steps.
steps() { awk -v n="$1" -v u="$2" 'BEGIN { s = int(u / n); print (s < 4 ? 4 : s > 2000 ? 2000 : s) }'; }

# figures KEYS VEHICLES UPDATES FLAGS...
figures() {
    keys=$1 vehicles=$2 count=$(steps "$2" "$3")
    shift 3
    demo traffic --json --density 25 --vehicles "$vehicles" --steps "$count" "$@" >"$tmp/json" || exit
    for name in $keys; do printf '%s ' "$(key "$name" <"$tmp/json")"; done
}
rate() { figures updates_per_second "$@"; }

echo "10^6 updates a second, and the speed-up over the serial version"
printf '%8s %7s %14s %14s %14s %14s\n' vehicles serial 'CPU path' 'OpenCL merge' insertion bitonic
for n in $sizes; do
    {
        printf '%s %s ' "$n" "$("$BUILD/test/bench/traffic_serial$EXE" "$n" "$(steps "$n" 5e6)")"
        rate "$n" 2e8 --device cpu
        [ "$opencl" = 0 ] || for sort in merge insertion; do rate "$n" 3e7 --device opencl --sort $sort; done
        [ "$opencl" = 0 ] || rate "$n" 1e5 --device opencl --sort bitonic
    } | tee "$tmp/$n" | awk '{ printf "%8d %7.1f", $1, $2 / 1e6
        for (i = 3; i <= NF; i++) printf " %7.1f %5.2fx", $i / 1e6, $i / $2
        print ""; exit NF < 3 }' || exit
done
awk '{ r[NR] = $3 } END { printf "CPU path, time a vehicle at 2 million over that at 128 thousand: %.2f\n",
    r[1] / r[2] }' "$tmp/131072" "$tmp/2097152"
awk 'NF > 3 { printf "OpenCL at 1 million: merge is %.1f times as fast as bitonic\n", $4 / $6 }' \
    "$tmp/1048576"

echo "1 million vehicles. The sort within groups is fused into the update, except for the global sorts"
printf '%-7s %-8s %10s %14s %11s %16s\n' device sort 'update, ns' 'sort/merge, ns' 'merge rate' \
    'bytes a vehicle'
for device in cpu opencl; do
    [ $device = cpu ] || [ "$opencl" != 0 ] || continue
    for sort in merge oddeven bitonic; do
        [ $sort = merge ] && updates=1e8 || updates=0
        figures 'steps update_seconds sort_seconds merge_rate bytes_held' 1048576 $updates \
            --device $device --sort $sort --disorder 1 | awk -v device=$device -v sort=$sort '{
            ns = 1e9 / 1048576 / $1
            printf "%-7s %-8s %10.1f %14.1f %10.1f%% %16.1f\n", device, sort, $2 * ns, $3 * ns,
                100 * $4, $5 / 1048576 }'
    done
done
