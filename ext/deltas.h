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
