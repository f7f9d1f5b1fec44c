/* The loops of a ranking step. Compiled through dispatch.h. */

/* out += factor (a - b) */
LOOP(void, add_difference)(double factor, const double *restrict a, const double *restrict b,
                           ptrdiff_t n, double *restrict out) {
    for (ptrdiff_t j = 0; j < n; j++) out[j] += factor * (a[j] - b[j]);
}

LOOP(void, add_narrow)(double factor, const float *restrict values, ptrdiff_t n,
                       double *restrict out) {
    for (ptrdiff_t j = 0; j < n; j++) out[j] += factor * values[j];
}
