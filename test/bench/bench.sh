# What the benchmarks share.
. test/test.sh

# rates COMMAND...: the best updates a second of each, on one line. They take turns, ROUNDS times,
# so that a slow spell of the machine falls on all alike.
rates() {
    for round in $(seq "${ROUNDS:-7}"); do
        for command; do echo "$($command --json </dev/null | key updates_per_second)"; done
    done | awk -v n=$# '{ k = (NR - 1) % n; if ($1 > best[k]) best[k] = $1; failed += !NF }
        END { for (k = 0; k < n && !failed; k++) printf "%s ", best[k]; print ""; exit failed > 0 }'
}

# seconds COMMAND...: its wall time.
seconds() {
    began=$(date +%s.%N)
    "$@" >"$tmp/.out" 2>&1 || { cat "$tmp/.out" >&2 && return 1; }
    awk -v began="$began" -v end="$(date +%s.%N)" 'BEGIN { print end - began }'
}
