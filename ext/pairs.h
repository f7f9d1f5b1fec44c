/* Finds the indexed words near a query word. Compiled through dispatch.h.
 *
 * Words lie in blocks of 32. A block has a column of 32 bytes for each plane of each group of up
 * to 8 letters; the letters of the bucket's key are in no group. Each loop below runs over a flat
 * list that the one before made without branches: blocks, then bit masks, then near words.
 */
#ifndef STRUCTK_PAIRS_H
#define STRUCTK_PAIRS_H

#define CHUNK 256 /* blocks scanned at a time */

typedef struct {
    const uint8_t *columns;
    const int32_t *owners;
    const uint16_t *weights; /* NULL if all are 1 */
    const int64_t *cuts;     /* for each bucket, the first word to scan and the one past the last */
    int n_planes, n_groups;
    int fewest; /* mismatches in the first group; words with fewer were found by another key */
} Scan;

typedef VECTOR(int32_t, 8) i32x8;
typedef VECTOR(uint16_t, 8) u16x8;
static uint16_t set_bits[256][8];

__attribute__((constructor)) static void list_set_bits(void) {
    for (int byte = 0; byte < 256; byte++)
        for (int bit = 0, n = 0; bit < 8; bit++)
            if (byte >> bit & 1) set_bits[byte][n++] = (uint16_t)bit;
}
#endif

/* Writes the distances from `word` to a block's words; returns a bit for each that counts. */
HELPER(uint32_t, measure)(const uint8_t *block, const uint8_t *restrict word, int n_planes,
                          int n_groups, int fewest, int most, uint8_t *restrict distances) {
#if AVX2
    const __m256i ones = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                                          0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    const __m256i nibble = _mm256_set1_epi8(15);
    __m256i total = {0}, fresh = {0};
    for (int g = 0; g < n_groups; g++) {
        __m256i differ = {0};
        for (int c = g * n_planes; c < (g + 1) * n_planes; c++)
            differ |= _mm256_loadu_si256((const __m256i *)block + c) ^ _mm256_set1_epi8((char)word[c]);
        total = _mm256_add_epi8(total, _mm256_shuffle_epi8(ones, differ & nibble));
        total = _mm256_add_epi8(total, _mm256_shuffle_epi8(ones, _mm256_srli_epi16(differ, 4) & nibble));
        if (g == 0) fresh = _mm256_cmpgt_epi8(total, _mm256_set1_epi8((char)(fewest - 1)));
    }
    _mm256_storeu_si256((__m256i *)distances, total);
    return _mm256_movemask_epi8(fresh & _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(most + 1)), total));
#else
    uint8_t total[32] = {0}, counts[32] = {0};
    for (int g = 0; g < n_groups; g++) {
        uint8_t differ[32] = {0};
        for (int c = g * n_planes; c < (g + 1) * n_planes; c++)
            for (int j = 0; j < 32; j++) differ[j] |= block[32 * c + j] ^ word[c];
        for (int j = 0; j < 32; j++) {
            uint8_t bits = differ[j] - (differ[j] >> 1 & 0x55);
            bits = (bits & 0x33) + (bits >> 2 & 0x33);
            total[j] += (bits + (bits >> 4)) & 15;
        }
        if (g == 0)
            for (int j = 0; j < 32; j++) counts[j] = total[j] >= (uint8_t)fewest;
    }
    uint32_t near = 0;
    for (int j = 0; j < 32; j++) near |= (uint32_t)(counts[j] & (total[j] <= (uint8_t)most)) << j;
    memcpy(distances, total, 32);
    return near;
#endif
}

HELPER(void, scan_shaped)(const Scan *scan, const int32_t *blocks, int n_blocks, const uint8_t *word,
                          int n_planes, int n_groups, int most, const double *by_distance,
                          double *restrict sums) {
    uint8_t distances[CHUNK * 32];
    uint16_t hits[CHUNK * 32 + 8];
    uint32_t masks[CHUNK];
    ptrdiff_t shifts[CHUNK]; /* from a place in `distances` to the word's place in the index */
    const uint8_t *columns = scan->columns;
    const int32_t *owners = scan->owners;
    ptrdiff_t kept = 0, n_hits = 0;
    int fewest = scan->fewest;
    for (int b = 0; b < n_blocks; b++) {
        ptrdiff_t first = 32 * (ptrdiff_t)blocks[b];
        uint32_t near = OWN(measure)(columns + first * n_planes * n_groups, word, n_planes, n_groups,
                                     fewest, most, distances + 32 * kept);
        masks[kept] = near, shifts[kept] = first - 32 * kept;
        kept += near != 0;
    }
    u16x8 place = {0};
    for (ptrdiff_t b = 0; b < kept; b++)
        for (int shift = 0; shift < 32; shift += 8, place += 8) {
            uint32_t byte = masks[b] >> shift & 255;
            *(u16x8 *)(hits + n_hits) = *(const u16x8 *)set_bits[byte] + place;
            n_hits += __builtin_popcount(byte);
        }
    const uint16_t *weights = scan->weights;
    for (ptrdiff_t h = 0; h < n_hits; h++) {
        ptrdiff_t hit = hits[h], at = shifts[hit >> 5] + hit;
        double value = by_distance[distances[hit]];
        sums[owners[at]] += weights ? weights[at] * value : value;
    }
}

/* The usual shapes get loops of their own, with the word in registers. */
LOOP(void, scan_blocks)(const Scan *scan, const int32_t *blocks, int n, const uint8_t *word, int most,
                        const double *by_distance, double *sums) {
    int planes = scan->n_planes, groups = scan->n_groups;
    if (planes == 2 && groups == 1)
        OWN(scan_shaped)(scan, blocks, n, word, 2, 1, most, by_distance, sums);
    else if (planes == 5 && groups == 1)
        OWN(scan_shaped)(scan, blocks, n, word, 5, 1, most, by_distance, sums);
    else
        OWN(scan_shaped)(scan, blocks, n, word, planes, groups, most, by_distance, sums);
}

/* For each word in the buckets key ^ flips[f] that is within `most` of `word` outside the key,
 * adds by_distance[that distance] to its owner's sum. Whole blocks are scanned, so the sums of
 * owners beyond the cuts change too, and mean nothing. */
LOOP(void, scan_buckets)(const Scan *scan, uint32_t key, const int32_t *flips, ptrdiff_t n_flips,
                         const uint8_t *word, int most, const double *by_distance, double *sums) {
    int32_t blocks[CHUNK + 8];
    int n = 0;
    for (ptrdiff_t f = 0; f < n_flips; f++) {
        const int64_t *cut = scan->cuts + 2 * (key ^ flips[f]);
        int32_t block = (int32_t)(cut[0] >> 5), left = (int32_t)((cut[1] + 31) >> 5) - block;
        do {
            *(i32x8 *)(blocks + n) = block + (i32x8){0, 1, 2, 3, 4, 5, 6, 7};
            n += left < 8 ? left : 8, block += 8, left -= 8;
            if (n > CHUNK - 8) OWN(scan_blocks)(scan, blocks, n, word, most, by_distance, sums), n = 0;
        } while (left > 0);
    }
    if (n) OWN(scan_blocks)(scan, blocks, n, word, most, by_distance, sums);
}
