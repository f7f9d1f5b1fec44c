/* Checks and conversions on rows of kernel values. Compiled through dispatch.h. */

/* Whether every value lies within +-limit, which NaN does not. */
LOOP(int, within)(const double *values, ptrdiff_t n, double limit) {
    int64_t outside = 0;
    for (ptrdiff_t j = 0; j < n; j++) outside |= !(fabs(values[j]) <= limit);
    return !outside;
}

LOOP(void, narrow)(const double *restrict values, ptrdiff_t n, float *restrict out) {
    for (ptrdiff_t j = 0; j < n; j++) out[j] = (float)values[j];
}

LOOP(void, widen)(const float *restrict values, ptrdiff_t n, double *restrict out) {
    for (ptrdiff_t j = 0; j < n; j++) out[j] = values[j];
}

LOOP(void, add_multiple)(double factor, const double *restrict values, ptrdiff_t n,
                         double *restrict out) {
    for (ptrdiff_t j = 0; j < n; j++) out[j] += factor * values[j];
}

LOOP(int, vectorised)(void) { return AVX2; }
