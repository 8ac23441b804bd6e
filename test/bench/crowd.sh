# The crowd's steps a second against its size, on the CPU path and on OpenCL. Real time is 10 steps
# a second. LARGE=1 adds 800,000.
. test/bench/bench.sh
devices=cpu
! demo crowd --device list | grep -q opencl:0 || devices="cpu opencl"

for people in 1000 10000 100000 ${LARGE:+800000}; do
    awk -v n=$people -f test/bench/crossing.awk >"$tmp/square.scene"
    for device in $devices; do
        rates "demo crowd --scene $tmp/square.scene --steps 60 --device $device" >"$tmp/rate" || exit
        awk -v n=$people -v device=$device '{
            printf "%6d people on %-6s %8.1f steps a second, %.3g updates a second\n", n, device, $1 / n, $1
        }' "$tmp/rate"
    done
done
