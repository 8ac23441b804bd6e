# What only the Windows build can get wrong. NATIVE names the folder of a Linux build.
. test/test.sh
LIFE='--size 70x40 --device cpu'

paths_may_hold_spaces_and_accents() {
    folder="$tmp/Zoë's café 日本"
    mkdir "$folder" && cp -R "$BUILD/life.exe" kernels "$folder"
    want=$(demo life $LIFE --steps 4 --json --out "$folder/été.rle" --out "$folder/é 1.png" | key hash)
    [ -s "$folder/é 1.png" ] || fail "no picture"
    demo life $LIFE --steps 0 --json --pattern "$folder/été.rle" >/dev/null || fail "no pattern"
    equal "$(cd / && ABM_KERNEL_PATH='' $RUNNER "$folder/life.exe" --size 70x40 --steps 4 --json \
        --device opencl | key hash)" "$want"
}

a_run_resumes_on_another_system() {
    "$NATIVE/life" $LIFE --steps 3 --json --save "$tmp/naïve run.abm" >/dev/null
    demo life --resume "$tmp/naïve run.abm" --steps 3 --json --save "$tmp/naïve run.abm" >/dev/null
    equal "$("$NATIVE/life" --resume "$tmp/naïve run.abm" --steps 3 --json | key hash)" \
        "$("$NATIVE/life" $LIFE --steps 9 --json | key hash)"
}

# The status line ends a frame. The console puts codes of its own between the characters.
drawn() { sed 's/.\[?25[hl]//g' "$tmp/screen" 2>&1 | grep -q "Hstep"; }

# A small window, since Wine's console takes escape codes as text, a character at a time.
the_live_view_draws_and_quits() {
    mkfifo "$tmp/keys"
    timeout 120 script -qefc "stty cols 24 rows 6; $RUNNER $BUILD/life.exe $LIFE --steps 100000000 --show" \
        "$tmp/screen" <"$tmp/keys" >/dev/null &
    {
        for try in $(seq 300); do drawn && break || sleep 0.2; done
        printf q
        wait $! || fail "status $?"
    } >"$tmp/keys"
    drawn || fail "no whole frame was drawn"
}

run paths_may_hold_spaces_and_accents
run a_run_resumes_on_another_system
run the_live_view_draws_and_quits
summary
