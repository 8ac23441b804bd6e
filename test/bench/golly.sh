# Life beside Golly's QuickLife (Debian: golly), on one thread and the same cells. Golly skips what
# is empty or still, so it gains as a soup settles, and it wins on a sparse pattern.
. test/bench/bench.sh
command -v bgolly >/dev/null || { echo "no bgolly" && exit; }

golly_seconds() { seconds bgolly -q -q -m "$2" -i "$2" "$1"; }

# beside LABEL FILE STEPS FLAGS...: Golly's time to load the file is left out.
beside() {
    label=$1 file=$2 steps=$3
    shift 3
    echo "$(demo life --pattern "$file" --steps $steps "$@" --device cpu --threads 1 --json | key seconds)" \
        "$(golly_seconds "$file" $steps) $(golly_seconds "$file" 0)" | awk -v label="$label" '{
        printf "%-40s %.3f s, Golly %.3f s: %.2f times as fast\n", label, $1, $2 - $3, ($2 - $3) / $1 }'
}

demo life --size 2048 --edge wrap --fill 0.5 --steps 0 --out "$tmp/torus.rle" >/dev/null || exit
sed '1s/:T.*//' "$tmp/torus.rle" >"$tmp/open.rle"
beside 'soup on a 2048 torus, 500 steps' "$tmp/torus.rle" 500
beside 'that soup in the open, 2,000 steps' "$tmp/open.rle" 2000 --size 4096
beside 'the acorn, 5,206 steps' demos/life/acorn.rle 5206 --size 2600
