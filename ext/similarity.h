/* Dot products of one vector with `n` others, and 0 for those below the threshold.
 * The length is a multiple of 8. */
LOOP(void, cosines)(const double *vector, const double *others, ptrdiff_t n, ptrdiff_t length,
                    double threshold, double *out) {
    for (ptrdiff_t j = 0; j < n; j++, others += length) {
        f64x4 low = SPLAT(0.0), high = low;
        for (ptrdiff_t k = 0; k < length; k += 8) {
            low += AT(vector + k) * AT(others + k);
            high += AT(vector + k + 4) * AT(others + k + 4);
        }
        low += high;
        double cosine = (low[0] + low[2]) + (low[1] + low[3]);
        out[j] = cosine * (cosine >= threshold);
    }
}
