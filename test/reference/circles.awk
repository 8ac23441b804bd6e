# One step of circles over all pairs, in doubles. Given the CSV before a step and the CSV after it,
# prints the greatest error. Set `side`.
BEGIN { FS = ","; pi = atan2(0, -1) }
FNR == 1 { next }
NR == FNR { for (k = 2; k <= 4; k++) at[$1, k] = $k; count++; next }
{
    seen = force[2] = force[3] = force[4] = 0
    for (j = 0; j < count; j++) {
        d2 = 0
        for (k = 2; k <= 4; k++) { to[k] = at[j, k] - at[$1, k]; d2 += to[k] ^ 2 }
        if (d2 == 0 || d2 >= 4) continue
        seen++
        for (k = 2; k <= 4; k++) force[k] += 0.05 * sin(-pi * sqrt(d2)) * to[k] / sqrt(d2)
    }
    for (k = 2; k <= 4; k++) {
        want = at[$1, k] + (seen ? force[k] / seen : 0)
        error = $k - (want < 0 ? 0 : want > side ? side : want)
        if (error ^ 2 > worst) worst = error ^ 2
    }
}
END { if (count) printf "%.9f\n", sqrt(worst) }
