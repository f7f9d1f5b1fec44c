/* Element-wise functions of a row of kernel values. Compiled through dispatch.h. */

/* exp(x) for x <= 0, within an ulp or two; below -708 it is 0. NaN stays NaN. */
HELPER(f64x4, exp4)(f64x4 x) {
    const f64x4 rounder = SPLAT(0x1.8p52 + 1023);
    f64x4 shifted = x * 1.4426950408889634 + rounder, n = shifted - rounder;
    f64x4 r = (x - n * 6.93147180369123816490e-01) - n * 1.90821492927058770002e-10;
    /* Taylor's series on |r| <= ln(2) / 2, its even and odd terms as two shorter chains. */
    f64x4 s = r * r, even = SPLAT(1. / 479001600), odd = SPLAT(1. / 39916800);
    even = even * s + 1. / 3628800, odd = odd * s + 1. / 362880;
    even = even * s + 1. / 40320, odd = odd * s + 1. / 5040;
    even = even * s + 1. / 720, odd = odd * s + 1. / 120;
    even = even * s + 1. / 24, odd = odd * s + 1. / 6;
    even = even * s + 1. / 2, odd = odd * s + 1.;
    f64x4 value = ((even * r + odd) * r + 1.) * (f64x4)((u64x4)shifted << 52);
    return (f64x4)((i64x4)value & ~(i64x4)(x < -708.));
}

HELPER(f64x4, gaussian4)(f64x4 v, double slope, double own, f64x4 theirs) {
    return OWN(exp4)(MIN4(SPLAT(0.), v * slope + (own + theirs)));
}

LOOP(void, gaussian)(double *v, ptrdiff_t n, double slope, double own, const double *theirs) {
    ptrdiff_t j = 0;
    for (; j + 8 <= n; j += 8) {
        f64x4 a = OWN(gaussian4)(AT(v + j), slope, own, AT(theirs + j));
        f64x4 b = OWN(gaussian4)(AT(v + j + 4), slope, own, AT(theirs + j + 4));
        AT(v + j) = a, AT(v + j + 4) = b;
    }
    for (; j < n; j++) v[j] = OWN(gaussian4)(SPLAT(v[j]), slope, own, SPLAT(theirs[j]))[0];
}

LOOP(void, scale)(double *restrict v, ptrdiff_t n, double own, const double *restrict theirs) {
    for (ptrdiff_t j = 0; j < n; j++) v[j] *= own * theirs[j];
}

HELPER(f64x4, power4)(f64x4 base, long degree) {
    f64x4 result = SPLAT(1.);
    for (; degree; degree >>= 1, base *= base)
        if (degree & 1) result *= base;
    return result;
}

LOOP(void, power)(double *v, ptrdiff_t n, double slope, double offset, long degree) {
    ptrdiff_t j = 0;
    for (; j + 4 <= n; j += 4) AT(v + j) = OWN(power4)(AT(v + j) * slope + offset, degree);
    for (; j < n; j++) v[j] = OWN(power4)(SPLAT(v[j]) * slope + offset, degree)[0];
}

HELPER(f64x4, tanh4)(f64x4 x) {
    f64x4 e = OWN(exp4)(SELECT(x < 0., x, -x) * 2.), far = (1. - e) / (1. + e), s = x * x;
    /* 1 - e cancels near zero, where the series takes over. */
    f64x4 near = x * (1. + s * (-1. / 3 + s * (2. / 15 + s * (-17. / 315 + s * (62. / 2835)))));
    return SELECT(s < 1e-3, near, SELECT(x < 0., -far, far));
}

LOOP(void, sigmoid)(double *v, ptrdiff_t n, double slope, double offset) {
    ptrdiff_t j = 0;
    for (; j + 4 <= n; j += 4) AT(v + j) = OWN(tanh4)(AT(v + j) * slope + offset);
    for (; j < n; j++) v[j] = OWN(tanh4)(SPLAT(v[j]) * slope + offset)[0];
}

/* Within rounding of 0 it is 0, or the root would put equal items 1e-8 apart. */
LOOP(void, distance)(double *restrict v, ptrdiff_t n, double own, const double *restrict theirs) {
    for (ptrdiff_t j = 0; j < n; j++) {
        double square = own + theirs[j] - 2 * v[j];
        v[j] = fabs(square) < 2e-15 * (fabs(own) + fabs(theirs[j])) ? 0 : square;
    }
}

LOOP(void, tanimoto)(double *restrict v, ptrdiff_t n, double own, const double *restrict theirs) {
    for (ptrdiff_t j = 0; j < n; j++) {
        double either = own + theirs[j] - v[j];
        v[j] = either == 0 ? 0 : v[j] / either;
    }
}
