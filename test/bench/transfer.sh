# At 64 MiB, `auto` should be within 15% of the fastest scheme, and a map under 1% of a copy.
. test/bench/bench.sh
need_opencl || { echo "no OpenCL device" && exit; }

# Each scheme's best of several whole runs, so that a slow spell of the machine falls on all alike.
for round in $(seq "${ROUNDS:-15}"); do
    demo transfer --device opencl --size 64M --out "$tmp/$round.csv" >"$tmp/table" || exit
done
cat "$tmp/table"
awk -F, 'function least(a, b) { return a == "" || b < a ? b : a }
    FNR > 1 && $3 == "auto" { picked[$1] = least(picked[$1], $7 + $8) }
    FNR > 1 && $3 != "auto" { best[$1] = least(best[$1], $7 + $8) }
    END { for (k in best) printf "%-9s auto takes %.2f times the fastest\n", k, picked[k] / best[k] }
' "$tmp"/*.csv
demo test/bench/mapping
