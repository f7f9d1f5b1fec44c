/* The two passes of an SMO step. Compiled through dispatch.h; smo.pyx explains the symbols.
 *
 * A new best is rare, so each pass only asks whether a block holds one, and then looks closer.
 * Both run downwards, so that the last of equals wins, as in LIBSVM.
 */
#ifndef STRUCTK_SMO_H
#define STRUCTK_SMO_H
typedef struct {
    double *residual;
    const float *rise, *fall;
    const void *diagonal;
    double tube, smallest;
    int wide;
} Variables;

typedef struct {
    ptrdiff_t i, j;
    double top, gap, gain;
} Choice;

/* What stands for a curvature that rounding or an indefinite kernel has made 0 or less. */
static inline double least_curvature(const Variables *v, double own) {
    return 1e-12 * (own ? fabs(own) : v->smallest);
}

#define VALUE(row, t) (wide ? ((const double *)(row))[t] : (double)((const float *)(row))[t])
#define VALUES(row, t) (wide ? AT((const double *)(row) + (t)) : WIDEN4((const float *)(row) + (t)))
#define BLOCK 16
#endif

/* residual -= step (row_i - row_j), unless the rows are NULL; then chooses i. */
HELPER(void, update_as)(const Variables *v, int wide, const void *row_i, const void *row_j,
                        double step, ptrdiff_t first, ptrdiff_t t, Choice *choice) {
    double *residual = v->residual, tube = v->tube, top = -INFINITY;
    const float *rise = v->rise;
    ptrdiff_t best = -1;
    for (; t - first >= BLOCK; t -= BLOCK) {
        f64x4 scores[BLOCK / 4];
        for (int k = 0; k < BLOCK / 4; k++) {
            ptrdiff_t at = t - BLOCK + 4 * k;
            f64x4 r = AT(residual + at);
            if (row_i) AT(residual + at) = r -= step * (VALUES(row_i, at) - VALUES(row_j, at));
            scores[k] = r + tube * WIDEN4(rise + at);
        }
        f64x4 most = MAX4(MAX4(scores[0], scores[1]), MAX4(scores[2], scores[3]));
        if (__builtin_expect(ANY4(most > top), 0)) {
            double each[BLOCK];
            for (int k = 0; k < BLOCK / 4; k++) AT(each + 4 * k) = scores[k];
            for (int k = 0; k < 4; k++) top = most[k] > top ? most[k] : top;
            for (int k = 0; k < BLOCK; k++) best = each[k] == top ? t - BLOCK + k : best;
        }
    }
    while (t-- > first) {
        if (row_i) residual[t] -= step * (VALUE(row_i, t) - VALUE(row_j, t));
        double score = residual[t] + tube * rise[t];
        if (score > top) top = score, best = t;
    }
    choice->i = best, choice->top = top;
}

LOOP(void, update)(const Variables *v, const void *row_i, const void *row_j, double step,
                   ptrdiff_t first, ptrdiff_t last, Choice *choice) {
    if (!row_i) OWN(update_as)(v, 0, NULL, NULL, 0, first, last, choice);
    else if (v->wide) OWN(update_as)(v, 1, row_i, row_j, step, first, last, choice);
    else OWN(update_as)(v, 0, row_i, row_j, step, first, last, choice);
}

/* Chooses j by the gain slope^2 / curvature, compared without dividing, and finds the gap. */
HELPER(void, partner_as)(const Variables *v, int wide, const void *row_i, ptrdiff_t first,
                         ptrdiff_t t, Choice *choice) {
    const double *residual = v->residual, tube = v->tube, top = choice->top;
    const float *fall = v->fall;
    const void *diagonal = v->diagonal;
    double own = VALUE(diagonal, choice->i), gain = 0, gap = 0;
    const double tiny = least_curvature(v, own);
    f64x4 gaps = SPLAT(0.);
    ptrdiff_t best = -1;
    for (; t - first >= BLOCK; t -= BLOCK) {
        f64x4 slopes[BLOCK / 4], curvatures[BLOCK / 4], excess = SPLAT(0.);
        for (int k = 0; k < BLOCK / 4; k++) {
            ptrdiff_t at = t - BLOCK + 4 * k;
            slopes[k] = MAX4(top - (AT(residual + at) + tube * WIDEN4(fall + at)), SPLAT(0.));
            curvatures[k] = MAX4(own + VALUES(diagonal, at) - 2 * VALUES(row_i, at), SPLAT(tiny));
            excess = MAX4(slopes[k] * slopes[k] - gain * curvatures[k], excess);
        }
        gaps = MAX4(gaps, MAX4(MAX4(slopes[0], slopes[1]), MAX4(slopes[2], slopes[3])));
        if (__builtin_expect(ANY4(excess > 0.), 0)) {
            double each[BLOCK], before = gain;
            f64x4 most = SPLAT(0.);
            for (int k = 0; k < BLOCK / 4; k++)
                most = MAX4(AT(each + 4 * k) = slopes[k] * slopes[k] / curvatures[k], most);
            for (int k = 0; k < 4; k++) gain = most[k] > gain ? most[k] : gain;
            if (gain > before)
                for (int k = 0; k < BLOCK; k++) best = each[k] == gain ? t - BLOCK + k : best;
        }
    }
    while (t-- > first) {
        double slope = top - (residual[t] + tube * fall[t]);
        if (!(slope > 0)) continue;
        double curvature = own + VALUE(diagonal, t) - 2 * VALUE(row_i, t);
        double its = slope * slope / (curvature > tiny ? curvature : tiny);
        if (its > gain) gain = its, best = t;
        gap = slope > gap ? slope : gap;
    }
    for (int k = 0; k < 4; k++) gap = gaps[k] > gap ? gaps[k] : gap;
    choice->j = best, choice->gain = gain, choice->gap = gap;
}

LOOP(void, partner)(const Variables *v, const void *row_i, ptrdiff_t first, ptrdiff_t last,
                    Choice *choice) {
    if (v->wide) OWN(partner_as)(v, 1, row_i, first, last, choice);
    else OWN(partner_as)(v, 0, row_i, first, last, choice);
}
