. test/test.sh

figure() {
    name=$1
    shift
    demo wave --json "$@" | key "$name"
}

# A square of side n has 4 n steps of 20 at its sides. The accelerations there are 20 C^2, outside
# and in, and double at the four corners: 800 n C^2 - 50 (8 n + 8) C^4, with n = 19.
energy_is_kept() {
    equal "$(figure energy --size 100 --courant 0.5 --steps 0)" 3300
    for steps in 1 2 3000; do
        between "$(figure energy --size 100 --courant 0.5 --steps $steps)" 3299.9 3300.1
    done
}

# The last `count` floats of a file, on one line.
last_floats() { tail -c $((4 * $2)) "$1" | od -An -v -tf4 | awk '{ for (i = 1; i <= NF; i++) printf "%g ", $i }'; }

the_file_has_the_rim_and_the_asked_step() {
    demo wave --size 4 --courant 0.5 --steps 0 --out "$tmp/z0.npy" >/dev/null
    demo wave --size 4 --courant 0.5 --steps 1 --out "$tmp/z1.npy" >/dev/null
    head -c 128 "$tmp/z0.npy" | grep -a -q '(4, *4,*)' || fail "the shape is not 4 by 4"
    equal "$(last_floats "$tmp/z0.npy" 16)" '0 0 0 0 0 0 0 0 0 0 20 0 0 0 0 0 '
    equal "$(last_floats "$tmp/z1.npy" 16)" '0 0 0 0 0 0 2.5 0 0 2.5 10 0 0 0 0 0 '
}

samples_and_checkpoints_change_nothing() {
    want=$(figure hash --steps 9)
    equal "$(figure hash --steps 9 --every 1 --stats "$tmp/stats.csv")" "$want"
    for first in 0 1 4; do
        demo wave --steps $first --save "$tmp/a.abm" >/dev/null
        equal "$(figure hash --resume "$tmp/a.abm" --steps $((9 - first)))" "$want"
    done
}

an_unstable_courant_number_is_refused() {
    refused 'unstable' wave --courant 0.70711
    refused '--courant' wave --courant 0
    refused '--size' wave --size 2
    between "$(figure energy --size 100 --courant 0.7071 --steps 5000)" 5599 5601
}

run energy_is_kept
run the_file_has_the_rim_and_the_asked_step
run samples_and_checkpoints_change_nothing
run an_unstable_courant_number_is_refused
summary
