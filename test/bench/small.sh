# What small jobs cost: a rule call, a demo's start, and compiling.
. test/bench/bench.sh

# A thousand starts, so that their seconds are the milliseconds of one.
starts() { for start in $(seq 1000); do demo traffic --device cpu --steps 0 --json || return; done; }

demo test/bench/call || exit
starting=$(seconds starts) &&
    hello=$(seconds ${CC:-cc} -O2 -I. demos/hello.c -o "$tmp/hello" -lm -pthread -ldl) &&
    all=$(seconds make -j2 BUILD="$tmp/build") || exit
printf 'a demo, start to end: %.1f ms\ncompiling hello: %.1f s\nmake -j2: %.0f s\n' $starting $hello $all
