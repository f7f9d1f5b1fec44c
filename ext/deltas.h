/* Delta of one query node against a group of subtrees, eight members at a time. */
#ifndef STRUCTK_DELTAS_H
#define STRUCTK_DELTAS_H

typedef VECTOR(uint32_t, 8) u32x8;

/* A query node's Deltas against the slots from `first` on. All others are 0, as is values[count]. */
typedef struct {
    const double *values;
    uint32_t first, count;
} Span;

typedef struct {
    const Span *spans; /* of the query node's children */
    ptrdiff_t arity, n_blocks;
    const int64_t *starts; /* these two as in Groups, `starts` from the group's first block */
    const int32_t *children;
    double *out, *totals; /* the Deltas are written to one and added to the other */
} Match;

typedef struct {
    double decay, depth_decay, terminal_factor;
    ptrdiff_t cap;
} Partial;
#endif

/* Looks up eight slots in a span. Returns 0, and writes nothing, if all lie outside it. */
HELPER(int, look_up)(Span span, const int32_t *slots, f64x4 *low, f64x4 *high) {
    uint32_t at[8];
#if AVX2
    __m256i count = _mm256_set1_epi32(span.count);
    __m256i places = _mm256_min_epu32((__m256i)(*(const u32x8 *)slots - span.first), count);
    if (_mm256_movemask_epi8(_mm256_cmpeq_epi32(places, count)) == -1) return 0;
    _mm256_storeu_si256((__m256i *)at, places);
    __asm__("" : "+m"(at)); /* loads are cheaper than taking the register apart */
#else
    int any = 0;
    for (int lane = 0; lane < 8; lane++) {
        uint32_t place = (uint32_t)slots[lane] - span.first;
        any |= place < span.count;
        at[lane] = place < span.count ? place : span.count;
    }
    if (!any) return 0;
#endif
    const double *v = span.values;
    *low = (f64x4){v[at[0]], v[at[1]], v[at[2]], v[at[3]]};
    *high = (f64x4){v[at[4]], v[at[5]], v[at[6]], v[at[7]]};
    return 1;
}

HELPER(void, put)(const Match *match, ptrdiff_t block, f64x4 low, f64x4 high) {
    AT(match->out + 8 * block) = low;
    AT(match->out + 8 * block + 4) = high;
    AT(match->totals + 8 * block) += low;
    AT(match->totals + 8 * block + 4) += high;
}

/* decay times the product, over aligned children, of 1 + Delta. */
LOOP(void, subset_deltas)(Match match, double decay) {
    const int32_t *rows = match.children + 8 * match.starts[0];
    for (ptrdiff_t block = 0; block < match.n_blocks; block++, rows += 8 * match.arity) {
        f64x4 low = SPLAT(decay), high = low, a, b;
        for (ptrdiff_t i = 0; i < match.arity; i++)
            if (match.spans[i].count && OWN(look_up)(match.spans[i], rows + 8 * i, &a, &b)) {
                low += low * a;
                high += high * b;
            }
        OWN(put)(&match, block, low, high);
    }
}

/* S: the sum, over pairs of equally long subsequences of children, of decay^skipped times their
 * Deltas. `ending` is the part of S whose last pair is (i, j). `across` sums that along row i,
 * and above[j] over the rectangle up to (i - 1, j), both decayed by the distance. */
HELPER(void, all_lengths)(const Match *match, const int32_t *rows, ptrdiff_t width, double decay,
                          f64x4 *above, f64x4 *low, f64x4 *high) {
    const f64x4 zero = SPLAT(0.0);
    for (ptrdiff_t j = 0; j < 2 * width; j++) above[j] = zero;
    for (ptrdiff_t i = 0; i < match->arity; i++) {
        f64x4 across[2] = {zero, zero}, corner[2] = {zero, zero}, ending[2];
        Span span = match->spans[i];
        for (ptrdiff_t j = 0; j < width; j++) {
            for (int h = 0; h < 2; h++) across[h] *= decay;
            if (OWN(look_up)(span, rows + 8 * j, ending, ending + 1)) {
                for (int h = 0; h < 2; h++) {
                    ending[h] += ending[h] * corner[h];
                    across[h] += ending[h];
                }
                *low += ending[0];
                *high += ending[1];
            }
            for (int h = 0; h < 2; h++) {
                corner[h] = above[2 * j + h];
                above[2 * j + h] = across[h] + decay * corner[h];
            }
        }
    }
}

/* The same for subsequences of at most `cap` children, with those sums kept for each length. */
HELPER(void, short_lengths)(const Match *match, const int32_t *rows, ptrdiff_t width, double decay,
                            ptrdiff_t cap, f64x4 *scratch, f64x4 *low, f64x4 *high) {
    const f64x4 zero = SPLAT(0.0);
    f64x4 *across = scratch, *corner = across + 2 * cap, *above = corner + 2 * cap, delta[2];
    for (ptrdiff_t k = 0; k < 2 * cap * width; k++) above[k] = zero;
    for (ptrdiff_t i = 0; i < match->arity; i++) {
        for (ptrdiff_t k = 0; k < 4 * cap; k++) scratch[k] = zero;
        for (ptrdiff_t j = 0; j < width; j++) {
            for (ptrdiff_t k = 0; k < 2 * cap; k++) across[k] *= decay;
            if (OWN(look_up)(match->spans[i], rows + 8 * j, delta, delta + 1))
                for (ptrdiff_t k = 0; k < 2 * cap; k += 2) {
                    f64x4 a = delta[0], b = delta[1];
                    if (k) a *= corner[k - 2], b *= corner[k - 1];
                    across[k] += a;
                    across[k + 1] += b;
                    *low += a;
                    *high += b;
                }
            for (ptrdiff_t k = 0; k < 2 * cap - 2; k++) {
                corner[k] = above[2 * cap * j + k];
                above[2 * cap * j + k] = across[k] + decay * corner[k];
            }
        }
    }
}

/* mu (decay^2 + S), with decay^2 times the terminal factor if either node is a leaf. If
 * `weighted`, `out` comes holding a factor for each member. `scratch` has room for
 * 8 (width + 2) numbers, `cap` times over where the cap is less than the width. */
LOOP(void, partial_deltas)(Match match, Partial rule, int weighted, double *scratch) {
    const double inner = rule.decay * rule.decay, terminal = inner * rule.terminal_factor;
    for (ptrdiff_t block = 0; block < match.n_blocks; block++) {
        const int32_t *rows = match.children + 8 * match.starts[block];
        ptrdiff_t width = match.arity ? match.starts[block + 1] - match.starts[block] : 0;
        f64x4 low = SPLAT(width ? inner : terminal), high = low, a, b;
        f64x4 low_factor = SPLAT(rule.depth_decay), high_factor = low_factor;
        if (weighted) {
            a = AT(match.out + 8 * block), b = AT(match.out + 8 * block + 4);
            if (!ANY4((a != 0) | (b != 0))) continue;
            low_factor *= a;
            high_factor *= b;
        }
        if (width && terminal != inner) {
            a = (f64x4){rows[0], rows[1], rows[2], rows[3]};
            b = (f64x4){rows[4], rows[5], rows[6], rows[7]};
            low = SELECT(a < 0, SPLAT(terminal), low);
            high = SELECT(b < 0, SPLAT(terminal), high);
        }
        ptrdiff_t longest = width < match.arity ? width : match.arity;
        if (longest <= 1) {
            for (ptrdiff_t i = 0; i < match.arity; i++)
                for (ptrdiff_t j = 0; j < width; j++)
                    if (OWN(look_up)(match.spans[i], rows + 8 * j, &a, &b)) low += a, high += b;
        } else if (longest <= rule.cap) {
            OWN(all_lengths)(&match, rows, width, rule.decay, (f64x4 *)scratch, &low, &high);
        } else {
            OWN(short_lengths)(&match, rows, width, rule.decay, rule.cap, (f64x4 *)scratch, &low,
                               &high);
        }
        OWN(put)(&match, block, low_factor * low, high_factor * high);
    }
}
