/* Products with one tile: TILE items, transposed. Compiled through dispatch.h.
 * Every sum runs over the features in order, so all paths give the same bits. */

#ifndef TILE
#define TILE 32
typedef VECTOR(float, 8) f32x8;
typedef VECTOR(uint32_t, 8) u32x8;
#endif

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

/* exp(-gamma |x - item|^2) in float32, for n_tiles tiles in a row. */
LOOP(void, coarse_gaussians)(const float *tile, ptrdiff_t n_tiles, const float *x,
                             ptrdiff_t n_features, double gamma, float *out) {
    const float slope = (float)(-gamma * 1.4426950408889634), rounder = 0x1.8p23f + 127;
    f32x8 *values = (f32x8 *)out;
    for (ptrdiff_t t = 0; t < n_tiles; t++) {
        f32x8 sums[4] = {{0}};
        for (ptrdiff_t f = 0; f < n_features; f++, tile += TILE) {
            for (int v = 0; v < 4; v++) {
                f32x8 difference = x[f] - ((const f32x8 *)tile)[v];
                sums[v] += difference * difference;
            }
        }
        for (int v = 0; v < 4; v++) values[4 * t + v] = sums[v] * slope;
    }
    /* 2^z as 2^n 2^r, with Taylor's series for |r| <= 1/2. Far below float32's range it is 0. */
    for (ptrdiff_t v = 0; v < 4 * n_tiles; v++) {
        u32x8 kept = (u32x8)(values[v] > -120.f);
        f32x8 z = (f32x8)((u32x8)values[v] & kept), shifted = z + rounder;
        f32x8 r = z - (shifted - rounder), sum = r * 1.5252734e-5f + 1.5403530e-4f;
        sum = ((sum * r + 1.3333558e-3f) * r + 9.6181291e-3f) * r + 5.5504109e-2f;
        sum = ((sum * r + 0.24022651f) * r + 0.69314718f) * r + 1.f;
        values[v] = sum * (f32x8)(((u32x8)shifted << 23) & kept);
    }
}
