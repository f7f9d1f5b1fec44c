/* Lodhi's dynamic programme on eight pairs of sequences at once. Compiled through dispatch.h.
 *
 * S_n(i, j) weighs the common subsequences of n symbols that end exactly at x[i] and y[j], and
 * P_n(i, j) = the sum over i' <= i, j' <= j of decay^(i - i' + j - j') S_n(i', j'). Then
 * S_n(i, j) = [x[i] = y[j]] decay^2 P_(n-1)(i - 1, j - 1) with P_0 = 1, and K_n is the sum of S_n.
 */

#define LANES 8

/* Moves one length n on to the next symbol of x. Entry j + 1 of `shorter` is P_(n-1)(i - 1, j);
 * `own` is P_n likewise, and is updated. Either is NULL at its end of the range of lengths. */
HELPER(void, advance)(const double *x, const double *y, ptrdiff_t width, double decay,
                      const double *shorter, double *own, double *totals) {
    f64x4 symbol[2] = {AT(x), AT(x + 4)}, along[2] = {{0}}, sum[2] = {{0}};
    for (ptrdiff_t j = 0; j < width; j++)
        for (int v = 0; v < 2; v++) {
            ptrdiff_t at = j * LANES + 4 * v;
            f64x4 before = shorter ? AT(shorter + at) : SPLAT(1.0);
            f64x4 ending = (f64x4)((i64x4)(AT(y + at) == symbol[v]) & (i64x4)(before * (decay * decay)));
            sum[v] += ending;
            if (own) {
                along[v] = along[v] * decay + ending;
                AT(own + at + LANES) = AT(own + at + LANES) * decay + along[v];
            }
        }
    if (totals) AT(totals) += sum[0], AT(totals + 4) += sum[1];
}

/* Adds one symbol of each lane's x to the totals of K_shortest to K_longest. `prefixes` holds
 * P_1 to P_(longest - 1), each of (width + 1) * LANES values, and starts as zeros. */
LOOP(void, add_symbol)(const double *x, const double *y, ptrdiff_t width, int shortest, int longest,
                       double decay, double *prefixes, double *totals) {
    ptrdiff_t size = (width + 1) * LANES;
    if (longest == 1) {
        OWN(advance)(x, y, width, decay, NULL, NULL, totals);
        return;
    }
    OWN(advance)(x, y, width, decay, prefixes + (longest - 2) * size, NULL, totals);
    for (int n = longest - 1; n > 1; n--)
        OWN(advance)(x, y, width, decay, prefixes + (n - 2) * size, prefixes + (n - 1) * size,
                     n >= shortest ? totals : NULL);
    OWN(advance)(x, y, width, decay, NULL, prefixes, shortest == 1 ? totals : NULL);
}
