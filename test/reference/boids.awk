# One step of boids over all pairs, in doubles. Given the CSV before a step and the CSV after it,
# prints the greatest error. Set `size` and `radius`.
function shortest(d) { return d > size / 2 ? d - size : d < -size / 2 ? d + size : d }
function note(error) { if (error * error > worst * worst) worst = error < 0 ? -error : error }

BEGIN { FS = "," }
FNR == 1 { next }
NR == FNR { x[$1] = $2; y[$1] = $3; vx[$1] = $4; vy[$1] = $5; next }
{
    i = $1
    seen = ux = uy = 0
    for (j in x) {
        dx = shortest(x[j] - x[i]); dy = shortest(y[j] - y[i]); d = sqrt(dx * dx + dy * dy)
        if (j == i || d > radius) continue
        seen++
        ux += 0.03 * dx + 0.05 * vx[j]; uy += 0.03 * dy + 0.05 * vy[j]
        if (d < 1) { ux -= 0.015 * dx; uy -= 0.015 * dy }
    }
    ux = vx[i] + (seen ? ux / seen : 0); uy = vy[i] + (seen ? uy / seen : 0)
    norm = sqrt(ux * ux + uy * uy)
    note($4 - ux / norm); note(shortest($2 - x[i] - ux / norm))
    note($5 - uy / norm); note(shortest($3 - y[i] - uy / norm))
    checked++
}
END { if (checked) printf "%.9f\n", worst }
