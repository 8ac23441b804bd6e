/* The thesis's wave in doubles, on three n by n arrays whose rims stay 0. Without `before`, this is
 * the first step, from rest. */
static void reference_wave(int n, double courant, const double *before, const double *now,
                           double *next) {
    for (int y = 1; y < n - 1; y++)
        for (int i = y * n + 1; i < y * n + n - 1; i++) {
            double pull = now[i - 1] + now[i + 1] + now[i - n] + now[i + n] - 4 * now[i];
            pull *= courant * courant;
            next[i] = before ? 2 * now[i] - before[i] + pull : now[i] + pull / 2;
        }
}
