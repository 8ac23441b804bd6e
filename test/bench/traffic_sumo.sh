# The traffic demo against SUMO (Debian: sumo), both on one thread: 2,000 cars that follow IDM with
# the same parameters, on a two-lane ring of 40 km. SUMO does much more for each vehicle (routes,
# junctions, its own lane-changing model), so this shows what a narrow model gains, not a fault of it.
. test/test.sh
command -v sumo >/dev/null || { echo "no SUMO" && exit; }
cars=2000 steps=600

cat >"$tmp/ring.nod.xml" <<XML
<nodes>
<node id="a" x="0" y="0"/><node id="b" x="10000" y="0"/>
<node id="c" x="10000" y="10000"/><node id="d" x="0" y="10000"/>
</nodes>
XML
{
    echo '<edges>'
    printf '<edge id="e%s" from="%s" to="%s" numLanes="2" speed="22.222" length="10000"/>\n' \
        0 a b 1 b c 2 c d 3 d a
    echo '</edges>'
} >"$tmp/ring.edg.xml"
awk -v cars=$cars 'BEGIN {
    print "<routes><vType id=\"car\" carFollowModel=\"IDM\" accel=\"0.5\" decel=\"3\" tau=\"1.5\"",
        "minGap=\"3\" length=\"6\" speedDev=\"0\" stepping=\"0.5\"/>"
    for (e = 0; e < 4; e++) printf "<route id=\"r%d\" edges=\"e%d e%d\"/>\n", e, e, (e + 1) % 4
    for (i = 0; i < cars; i++)
        printf "<vehicle id=\"%d\" type=\"car\" route=\"r%d\" depart=\"0\" departLane=\"%d\" " \
            "departPos=\"%d\" departSpeed=\"10\"/>\n", i, int(i / 500), i % 2, 10 + i % 500 * 20
    print "</routes>" }' >"$tmp/ring.rou.xml"

netconvert --xml-validation never --no-internal-links -n "$tmp/ring.nod.xml" -e "$tmp/ring.edg.xml" \
    -o "$tmp/ring.net.xml" >/dev/null || exit
sumo --xml-validation never -n "$tmp/ring.net.xml" -r "$tmp/ring.rou.xml" --step-length 0.5 \
    --end $((steps / 2)) --no-step-log --duration-log.statistics >"$tmp/log" || exit
grep -q "Running: $cars" "$tmp/log" || { echo "SUMO did not place every car" && cat "$tmp/log" && exit 1; }
ours=$(demo traffic --json --device cpu --threads 1 --vehicles $cars --density 25 --trucks 0 \
    --steps $steps | key updates_per_second)
awk -v ours="$ours" '$1 == "UPS:" {
    printf "updates a second: abm.h %.3g, SUMO %.3g, ratio %.0f\n", ours, $2, ours / $2 }' "$tmp/log"
