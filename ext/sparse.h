/* The frequent features of the sparse engine, stored densely. Compiled through dispatch.h. */

#define SPAN 128 /* columns summed at a time; rows of counts are padded by as many */

/* out += sum over terms of weights[t] * rows[t] (or of their minimum), which stays below 2^16. */
LOOP(void, add_counts)(const uint8_t *const *rows, const uint16_t *weights, ptrdiff_t n_terms,
                       int minimum, ptrdiff_t n, double *restrict out) {
    for (ptrdiff_t first = 0; first < n; first += SPAN) {
        uint16_t sums[SPAN] = {0};
#if AVX2
        __m256i lanes[SPAN / 16] = {{0}};
        for (ptrdiff_t t = 0; t < n_terms; t++) {
            const __m128i *row = (const __m128i *)(rows[t] + first);
            __m256i weight = _mm256_set1_epi16((short)weights[t]);
            __builtin_prefetch(row + SPAN / 16), __builtin_prefetch(row + SPAN / 16 + 4);
            for (int v = 0; v < SPAN / 16; v++) {
                __m256i counts = _mm256_cvtepu8_epi16(_mm_loadu_si128(row + v));
                lanes[v] = _mm256_add_epi16(lanes[v], minimum ? _mm256_min_epu16(counts, weight)
                                                              : _mm256_mullo_epi16(counts, weight));
            }
        }
        for (int v = 0; v < SPAN / 16; v++) _mm256_storeu_si256((__m256i *)sums + v, lanes[v]);
#else
        for (ptrdiff_t t = 0; t < n_terms; t++) {
            const uint8_t *row = rows[t] + first;
            uint16_t weight = weights[t];
            for (int j = 0; j < SPAN; j++)
                sums[j] += minimum ? (row[j] < weight ? row[j] : weight) : row[j] * weight;
        }
#endif
        ptrdiff_t width = n - first < SPAN ? n - first : SPAN;
        for (ptrdiff_t j = 0; j < width; j++) out[first + j] += sums[j];
    }
}

#define ADD_ROW(name, type)                                                              \
    LOOP(void, name)(const type *restrict row, double weight, int minimum, ptrdiff_t n,  \
                     double *restrict out) {                                             \
        for (ptrdiff_t j = 0; j < n; j++)                                                \
            out[j] += minimum ? (row[j] < weight ? row[j] : weight) : row[j] * weight;   \
    }
ADD_ROW(add_bytes, uint8_t)
ADD_ROW(add_reals, double)
