#!/bin/sh
# Grades each FOLDER/grazers.cl against the solution, on seeds that nobody has seen.
# Usage: sh grade.sh FOLDER...    Set SEEDS to repeat an earlier grading.
# It runs the students' code, so use a container or an account with nothing to lose.
here=$(cd "$(dirname "$0")" && pwd)
abm=${ABM:-$here/../../..}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
seeds=${SEEDS:-$(od -An -N16 -tu4 /dev/urandom)}

# compile FOLDER PROGRAM. The copy of grazers.c has no grazers.cl beside it, so it gets the folder's.
cp "$here/solution/grazers.c" "$work"
compile() {
    cc -O1 -DABM_CHECKED -I"$1" -I"$abm" "$work/grazers.c" "$abm/build/obj/libdemo.a" \
        -lm -pthread -o "$2"
}

# result PROGRAM SEED
result() { ABM_DEVICE=cpu timeout 10 "$1" "$2" </dev/null 2>/dev/null | head -c 100; }

verdict() {
    compile "$1" "$work/student" 2>/dev/null || { echo "does not compile" && return; }
    for seed in $seeds; do
        [ "$(result "$work/student" "$seed")" = "$(cat "$work/$seed")" ] ||
            { echo "wrong" && return; }
    done
    echo "right"
}

[ $# -gt 0 ] || { echo "usage: sh grade.sh FOLDER..." >&2 && exit 2; }
compile "$here/solution" "$work/solution" || exit
for seed in $seeds; do "$work/solution" "$seed" >"$work/$seed" || exit; done
echo "seeds:" $seeds >&2
for folder; do printf '%s: %s\n' "$folder" "$(verdict "$folder")"; done
