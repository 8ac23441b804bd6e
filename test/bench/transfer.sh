# At 64 MiB, `auto` should be within 15% of the fastest scheme, and a map under 1% of a copy.
. test/test.sh
need_opencl || { echo "no OpenCL device" && exit; }

demo transfer --device opencl --size 64M --rounds 7 --out "$tmp/runs.csv" || exit
awk -F, 'NR > 1 {
    total = $7 + $8
    if ($3 == "auto") printf "%-9s auto takes %.2f times the time of %s\n", $1, total / best[$1], name[$1]
    else if (!($1 in best) || total < best[$1]) { best[$1] = total; name[$1] = $3 }
}' "$tmp/runs.csv"
demo test/bench/mapping
