/* Products with one tile: TILE items, transposed. Compiled through dispatch.h.
 * Every sum runs over the features in order, so all paths give the same bits. */

#define TILE 32

/* One query, given by its non-zero values and their features. */
LOOP(void, tile_products)(const double *tile, const double *values, const int32_t *features,
                          ptrdiff_t n, double *out) {
    f64x4 sums[TILE / 4] = {{0}};
    for (ptrdiff_t t = 0; t < n; t++) {
        const double *line = tile + (ptrdiff_t)features[t] * TILE;
        for (int v = 0; v < TILE / 4; v++) sums[v] += values[t] * AT(line + 4 * v);
    }
    for (int v = 0; v < TILE / 4; v++) AT(out + 4 * v) = sums[v];
}

/* Three whole queries, which share each load of the tile. Rows of `out` lie `stride` apart.
 * Meanwhile an eighth of a tile is fetched from `ahead`. */
LOOP(void, tile_products3)(const double *tile, const double *x, const double *y, const double *z,
                           ptrdiff_t n_features, const double *ahead, double *out,
                           ptrdiff_t stride) {
    for (int half = 0; half < TILE; half += 16) {
        f64x4 a[4] = {{0}}, b[4] = {{0}}, c[4] = {{0}};
        for (ptrdiff_t f = 0; f < n_features; f++, ahead += 2) {
            __builtin_prefetch(ahead, 0, 2);
            for (int v = 0; v < 4; v++) {
                f64x4 items = AT(tile + f * TILE + half + 4 * v);
#if AVX2
                __asm__("" : "+x"(items)); /* one load for the three uses */
#endif
                a[v] += x[f] * items, b[v] += y[f] * items, c[v] += z[f] * items;
            }
        }
        for (int v = 0; v < 4; v++) {
            double *at = out + half + 4 * v;
            AT(at) = a[v], AT(at + stride) = b[v], AT(at + 2 * stride) = c[v];
        }
    }
}

LOOP(void, tile_distances)(const double *tile, const double *x, ptrdiff_t n_features,
                           double *out) {
    f64x4 sums[TILE / 4] = {{0}};
    for (ptrdiff_t f = 0; f < n_features; f++) {
        for (int v = 0; v < TILE / 4; v++) {
            f64x4 difference = x[f] - AT(tile + f * TILE + 4 * v);
            sums[v] += difference * difference;
        }
    }
    for (int v = 0; v < TILE / 4; v++) AT(out + 4 * v) = sums[v];
}

/* tile_products3 in float32, for three queries that lie one after the other. */
LOOP(void, coarse_products3)(const float *tile, const float *x, ptrdiff_t n_features,
                             const float *ahead, float *out) {
    typedef VECTOR(float, 8) f32x8;
    const float *y = x + n_features, *z = y + n_features;
    f32x8 a[4] = {{0}}, b[4] = {{0}}, c[4] = {{0}}, *sums = (f32x8 *)out;
    for (ptrdiff_t f = 0; f < n_features; f++, ahead += 4) {
        __builtin_prefetch(ahead, 0, 2);
        for (int v = 0; v < 4; v++) {
            f32x8 items = ((const f32x8 *)tile)[4 * f + v];
#if AVX2
            __asm__("" : "+x"(items));
#endif
            a[v] += x[f] * items, b[v] += y[f] * items, c[v] += z[f] * items;
        }
    }
    for (int v = 0; v < 4; v++) sums[v] = a[v], sums[4 + v] = b[v], sums[8 + v] = c[v];
}
