. test/test.sh

figure() {
    name=$1
    shift
    demo fhp --json "$@" | key "$name"
}

mass_is_kept_past_solids_and_under_a_force() {
    for flags in '--scene cylinder' '--scene channel --model 1' '--scene box --force 0.01'; do
        demo fhp $flags --size 333x77 --steps 300 --json >"$tmp/out"
        equal "$(key mass <"$tmp/out")" "$(key mass_start <"$tmp/out")"
    done
    between "$(figure mass --scene box --model 1 --size 500x500 --density 0.3 --steps 0)" 447700 452300
    equal "$(figure mass --scene channel --size 65x12 --density 1 --speed 0 --steps 5)" 4550
}

momentum_is_kept_in_a_box() {
    for model in 1 2; do
        for steps in 0 500; do
            demo fhp --scene box --model $model --size 130x51 --speed 0.2 --steps $steps --json \
                >"$tmp/$steps"
        done
        for name in momentum_x momentum_y; do
            equal "$(key $name <"$tmp/500")" "$(key $name <"$tmp/0")"
        done
    done
}

# A quarter of the default lattice, and so twice its noise; test/slow/grids.sh has the whole.
shear_waves_give_the_viscosity() {
    between "$(figure viscosity --scene shear-x --size 256x4096 --model 1 --density 0.3)" 0.651 0.856
    between "$(figure viscosity --scene shear-y --size 4096x256 --model 2 --density 0.3)" 0.282 0.368
    equal "$(figure viscosity --scene shear-x --size 32x32 --steps 5000)" null
}

# A full lattice counts its open nodes.
obstacles_are_stretched_over_the_lattice() {
    full='--density 1 --speed 0 --model 1 --steps 3 --obstacles test/fuzz/pbm/plain.pbm'
    equal "$(figure mass $full)" $((6 * 7))
    equal "$(figure mass $full --size 400x30)" $((6 * 7000))
    equal "$(figure mass $full --scene channel)" $((6 * 2))
}

# The lower half is solid, and the blocks at the east end are narrow.
the_velocity_field_shows_the_wind() {
    printf 'P1 1 2 0 1' >"$tmp/half.pbm"
    demo fhp --obstacles "$tmp/half.pbm" --size 500x600 --speed 0.25 --block 300 --steps 0 \
        --out "$tmp/u.npy" >/dev/null
    head -c 128 "$tmp/u.npy" | grep -a -q '(2, *2, *2,*)' || fail "the shape is not 2 by 2 by 2"
    set -- $(tail -c 32 "$tmp/u.npy" | od -An -v -tf4)
    for east in "$1" "$3"; do between "$east" 0.24 0.26; done
    for south in "$2" "$4"; do between "$south" -0.01 0.01; done
    for solid in "$5" "$6" "$7" "$8"; do between "$solid" 0 0; done
}

a_checkpoint_keeps_the_obstacles_and_the_start() {
    for flags in '--obstacles test/fuzz/pbm/plain.pbm' '--scene shear-y'; do
        demo fhp $flags --size 200x100 --steps 40 --json >"$tmp/whole"
        demo fhp $flags --size 200x100 --steps 15 --save "$tmp/a.abm" >/dev/null
        demo fhp --resume "$tmp/a.abm" --steps 25 --json >"$tmp/resumed"
        equal "$(key hash <"$tmp/resumed")" "$(key hash <"$tmp/whole")"
    done
    for name in mass_start viscosity; do
        equal "$(key $name <"$tmp/resumed")" "$(key $name <"$tmp/whole")"
    done
}

bad_input_is_refused_with_its_cause() {
    printf 'P1\n2 2\n0 1\n1 x\n' >"$tmp/bad.pbm"
    refused 'bad.pbm:4: a pixel must be 0 or 1' fhp --obstacles "$tmp/bad.pbm"
    refused '--force would spoil' fhp --scene shear-x --force 0.1
    refused '--model' fhp --model 3
}

run mass_is_kept_past_solids_and_under_a_force
run momentum_is_kept_in_a_box
run shear_waves_give_the_viscosity
run obstacles_are_stretched_over_the_lattice
run the_velocity_field_shows_the_wind
run a_checkpoint_keeps_the_obstacles_and_the_start
run bad_input_is_refused_with_its_cause
summary
