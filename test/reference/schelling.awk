# Given Schelling's CSV before a step and after it, prints how many were happy before, how many
# moved, and how many broke a rule: moved though happy, or onto a taken place. Set `radius` and
# `similar`.
BEGIN { FS = "," }
FNR == 1 { next }
NR == FNR { x[$1] = $2; y[$1] = $3; before[$2, $3] = $4; next }
{
    alike = -1
    for (a = x[$1] - radius; a <= x[$1] + radius; a++)
        for (b = y[$1] - radius; b <= y[$1] + radius; b++)
            alike += (a, b) in before && before[a, b] == $4
    content = alike >= similar
    left = $2 != x[$1] || $3 != y[$1]
    happy += content; moved += left
    faults += after[$2, $3]++ || left && (content || ($2, $3) in before)
}
END { print happy + 0, moved + 0, faults + 0 }
