/* Loops over packed words, and over tables of all DNA words. Compiled through dispatch.h. */

/* The sum over n words of weights[j] * by_distance[distance to `word`], up to distance `most`.
 * Plane p starts at planes + p * stride, and may be read 8 words past the end. */
LOOP(double, sum_near)(const uint32_t *word, const uint32_t *planes, ptrdiff_t stride, int n_planes,
                       const uint16_t *weights, ptrdiff_t n, int most, const double *by_distance) {
    double total = 0;
#if AVX2
    const __m256i ones = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                                          0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    const __m256i nibble = _mm256_set1_epi8(15), limit = _mm256_set1_epi32(most + 1);
    const __m256i first = _mm256_set1_epi32(word[0]), second = _mm256_set1_epi32(word[1]);
    for (ptrdiff_t j = 0; j < n; j += 8) {
        __m256i differ = (_mm256_loadu_si256((const __m256i *)(planes + j)) ^ first) |
                         (_mm256_loadu_si256((const __m256i *)(planes + stride + j)) ^ second);
        for (int p = 2; p < n_planes; p++)
            differ |= _mm256_loadu_si256((const __m256i *)(planes + p * stride + j)) ^
                      _mm256_set1_epi32(word[p]);
        __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(ones, differ & nibble),
                                        _mm256_shuffle_epi8(ones, _mm256_srli_epi16(differ, 4) & nibble));
        __m256i distances = _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1)),
                                              _mm256_set1_epi16(1));
        unsigned near = _mm256_movemask_ps((__m256)_mm256_cmpgt_epi32(limit, distances));
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            if (j + lane < n) total += weights[j + lane] * by_distance[((__v8si)distances)[lane]];
        }
    }
#else
    for (ptrdiff_t j = 0; j < n; j++) {
        uint32_t differ = 0;
        for (int p = 0; p < n_planes; p++) differ |= planes[p * stride + j] ^ word[p];
        int distance = __builtin_popcount(differ);
        if (distance <= most) total += weights[j] * by_distance[distance];
    }
#endif
    return total;
}

/* The Walsh-Hadamard transform along one base-4 digit of the places in v[0 : size]. */
HELPER(void, transform)(double *v, ptrdiff_t size, ptrdiff_t step) {
    for (ptrdiff_t first = 0; first < size; first += 4 * step)
        for (double *p = v + first; p < v + first + step; p += 4) {
            f64x4 a = AT(p), b = AT(p + step), c = AT(p + 2 * step), d = AT(p + 3 * step);
            AT(p) = (a + b) + (c + d), AT(p + step) = (a - b) + (c - d);
            AT(p + 2 * step) = (a + b) - (c + d), AT(p + 3 * step) = (a - b) - (c - d);
        }
}

HELPER(f64x4, transform_four)(f64x4 v) {
    v = v * (f64x4){1, -1, 1, -1} + (f64x4){v[1], v[0], v[3], v[2]};
    return v * (f64x4){1, 1, -1, -1} + (f64x4){v[2], v[3], v[0], v[1]};
}

/* A weight by Hamming distance is diagonal in the Walsh-Hadamard basis: transform, scale each
 * entry by the eigenvalue for its number of non-zero letters, and transform back. Large tables
 * go by quarters, so that all but the outermost digits are done in the cache. */
LOOP(void, smooth_part)(double *table, ptrdiff_t first, ptrdiff_t size, int length,
                        const double *eigenvalues) {
    double *v = table + first;
    if (size > 1024) {
        OWN(transform)(v, size, size / 4);
        for (int quarter = 0; quarter < 4; quarter++)
            OWN(smooth_part)(table, first + quarter * (size / 4), size / 4, length, eigenvalues);
        OWN(transform)(v, size, size / 4);
        return;
    }
    for (ptrdiff_t step = size / 4; step >= 4; step /= 4) OWN(transform)(v, size, step);
    for (ptrdiff_t at = 0; at < size; at += 4) {
        f64x4 scales;
        for (int lane = 0; lane < 4; lane++) {
            uint32_t code = (uint32_t)(first + at + lane);
            scales[lane] = eigenvalues[__builtin_popcount((code | code >> length) & ((1u << length) - 1))];
        }
        AT(v + at) = OWN(transform_four)(OWN(transform_four)(AT(v + at)) * scales);
    }
    for (ptrdiff_t step = 4; step < size; step *= 4) OWN(transform)(v, size, step);
}
