# Each model's rate when clang builds it, over that when gcc does. They should be within 25%.
. test/bench/bench.sh
for compiler in gcc clang; do
    need $compiler || { echo "no $compiler" && exit; }
    make -s -j2 CC=$compiler BUILD="$tmp/$compiler" || exit
done

awk -v n=80000 -f test/bench/crossing.awk >"$tmp/scene"
for run in 'traffic --vehicles 1e6 --steps 100' 'life --cells bytes --size 4096 --steps 300' \
    'life --size 4096 --steps 2000' 'wave --size 4000 --steps 160' \
    'fhp --model 1 --scene box --size 8192 --steps 192' 'schelling --agents 2e5 --steps 20' \
    'boids --agents 8e4 --size 400 --radius 5 --steps 30' "crowd --steps 20 --scene $tmp/scene"; do
    rates "$tmp/gcc/$run --device cpu" "$tmp/clang/$run --device cpu" |
        awk -v run="${run%% --s*}" 'NF < 2 { exit 1 } { printf "%5.2f  %s\n", $2 / $1, run }' || exit
done
