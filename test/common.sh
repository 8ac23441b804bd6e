# The flags that all demos share, tried on the template.
. test/test.sh
cd "$tmp" || exit

small() { demo template --device cpu --size 24x17 --fill 0.2 "$@"; }
hash_of() { small --json "$@" | key hash; }
differ() { [ -n "$1" ] && [ "$1" != "$2" ] || fail "'$1' should differ from '$2'"; }

# column NAME FILE: that column of a CSV file, on one line.
column() {
    tr -d '\r' <"$2" | awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
        at { printf "%s%s", (NR > 2 ? " " : ""), $at }'
}

help_gives_units_and_defaults() {
    demo template --size 5 --help | tr -s ' \r\n' ' ' >help
    for words in '--size WxH the land, which wraps (patches, default 100x100)' '(default 200)' \
        '--sweep NAME=FROM:TO:STEP' '.gif an animation'; do
        grep -q -F -e "$words" help || fail "--help lacks: $words"
    done
}

the_profile_names_each_rule() {
    set -- wolfsheep --device cpu --steps 7
    demo "$@" --profile --json >json
    demo "$@" --profile >text

    grep -q '"profile": \[{"name": "' json || fail "no list in $(cat json)"
    grep -q '{"name": "hunt", "calls": 7, "seconds": [0-9.e-]*}' json || fail "$(cat json)"
    grep -q '%.* hunt' text || fail "$(cat text)"
    equal "$(key hash <json)" "$(demo "$@" --json | key hash)"
    equal "$(demo "$@" --json | grep -c profile)" 0
}

summary_has_the_common_keys() {
    small --steps 7 --seed 18446744073709551615 --json >json
    equal "$(wc -l <json | tr -d ' ')" 1
    equal "$(key model <json) $(key device <json) $(key steps <json)" "template cpu 7"
    equal "$(key seed <json)" 18446744073709551615
    between "$(awk -v rate="$(key updates_per_second <json)" -v s="$(key seconds <json)" \
        'BEGIN { print rate * s }')" 2850 2862
    equal "$(small --steps=7 --seed 18446744073709551615 | awk '$1 == "hash" { print $2 }' |
        tr -d '\r')" "$(key hash <json)"
    equal "$(small --steps 0 --fill 1 --json | key cover)" 1
}

bad_flags_are_named() {
    refused 'did you mean --steps?' template --stesp 1
    refused "'10' is not a flag" template 10
    refused '--out needs a value' template --out --json
    refused "--fill is '2', but must be a number from 0 to 1" template --fill 2
    refused "--seed is '-1'" template --seed -1
    refused "--seed is '18446744073709551616'" template --seed 18446744073709551616
    refused '--device abacus' template --device abacus
    refused '--show cannot go with --json' template --json --show
    refused 'must be one of: .png .gif' template --out a.jpg
}

samples_do_not_change_the_run() {
    equal "$(hash_of --steps 10 --every 4 --stats s.csv --out a.PNG --out a.gif)" \
        "$(hash_of --steps 10)"
    equal "$(column step s.csv)" "0 4 8 10"
    equal "$(column cover s.csv | cut -d ' ' -f 2)" "$(small --steps 4 --json | key cover)"
    equal "$(dd if=a.PNG bs=1 skip=1 count=3 2>/dev/null)" PNG
    equal "$(dd if=a.gif bs=1 count=6 2>/dev/null)" GIF89a
}

refusals_leave_files_alone() {
    mkdir folder && echo older >folder/a.png
    refused '--stats none/s.csv' template --steps 1e15 --out folder/a.png --stats none/s.csv
    refused '--save none/c' template --steps 1e15 --out folder/a.png --save none/c
    refused 'is also the file of --out' template --out folder/b.png --stats ./folder/b.png
    equal "$(ls -A folder) $(cat folder/a.png)" "a.png older"
}

resuming_gives_the_same_hash() {
    small --seed 5 --spread 0.7 --steps 6 --save c >/dev/null
    demo template --device cpu --resume c --steps 3 --save c --threads 3 >/dev/null
    demo template --device cpu --resume c --steps 2 --spread 0.7 --stats s.csv --json >json
    equal "$(key hash <json)" "$(hash_of --seed 5 --spread 0.7 --steps 11)"
    equal "$(key steps <json) $(key total_steps <json) $(key seed <json)" "2 11 5"
    equal "$(column step s.csv)" "9 10 11"
}

bad_resumes_are_refused() {
    small --steps 1 --save c >/dev/null
    refused '--size cannot change with --resume: in c it is 24x17' template --resume c --size 9
    refused '--seed cannot change' template --resume c --seed 2
    refused 'would replace the file of --resume' template --resume c --stats c
    refused 'saved by template, not by life' life --resume c
    dd if=c of=cut bs=1 count=$(($(wc -c <c) - 9)) 2>/dev/null
    refused cut template --resume cut
    refused absent template --resume absent
}

sweeps_have_a_row_a_run() {
    set -- --steps 4 --seed 10 --sweep spread=0:0.3:0.1 --sweep decay=0.5,0 --repeat 2 --every 2
    total=$(hash_of "$@" --threads 3 --out runs.csv --stats s.csv)
    equal "$(head -n 1 runs.csv | cut -d , -f 1-4)" run,seed,spread,decay
    equal "$(column spread runs.csv)" "0 0 0 0 0.1 0.1 0.1 0.1 0.2 0.2 0.2 0.2 0.3 0.3 0.3 0.3"
    equal "$(sed -n 16p runs.csv | cut -d , -f 1-4)" 14,24,0.3,0
    equal "$(column hash runs.csv | cut -d ' ' -f 15)" \
        "$(hash_of --steps 4 --seed 24 --spread 0.3 --decay 0)"
    equal "$(head -n 1 s.csv) $(wc -l <s.csv | tr -d ' ')" "run,seed,spread,decay,step,cover 49"
    equal "$(tail -n 1 s.csv)" "15,25,0.3,0,4,$(column cover runs.csv | cut -d ' ' -f 16)"
    equal "$(hash_of "$@" --threads 1)" "$total"
    differ "$(hash_of "$@" --seed 11)" "$total"
}

sweeps_take_steps_seeds_and_falling_ranges() {
    small --sweep steps=6:1:-2 --sweep seed=7,9 >runs.csv
    equal "$(column steps runs.csv), $(column seed runs.csv)" "6 6 4 4 2 2, 7 9 7 9 7 9"
    equal "$(column hash runs.csv | cut -d ' ' -f 4)" "$(hash_of --steps 4 --seed 9)"
}

bad_sweeps_are_refused_before_any_run() {
    refused "--fill is '1.5'" template --steps 1e15 --sweep fill=0:2:0.5
    refused 'did you mean --fill?' template --sweep fil=0:1:1
    refused 'must be three numbers' template --sweep fill=0:1
    refused 'does not lead' template --sweep fill=1:0:0.1
    refused 'does not lead' template --sweep fill=0:1:0
    refused 'over 100000 runs' template --sweep fill=0:1:1e-300
    refused 'over 100000 runs' template --sweep fill=0:1:0.001 --repeat 1000
    refused 'given twice' template --sweep fill=0,1 --fill 0
    refused '.csv (in a sweep)' template --repeat 2 --out a.png
    refused '--repeat cannot go with --save' template --repeat 2 --save c
}

devices_agree() {
    need_opencl || return
    small --steps 5 --compare opencl --json >json || fail "status $?"
    equal "$(key alike <json) $(key compared_with <json | cut -c 1-7)" "true opencl:"
    equal "$(key hash <json)" "$(hash_of --steps 5)"
}

run help_gives_units_and_defaults
run summary_has_the_common_keys
run bad_flags_are_named
run samples_do_not_change_the_run
run refusals_leave_files_alone
run resuming_gives_the_same_hash
run bad_resumes_are_refused
run sweeps_have_a_row_a_run
run sweeps_take_steps_seeds_and_falling_ranges
run bad_sweeps_are_refused_before_any_run
run the_profile_names_each_rule
run devices_agree
summary
