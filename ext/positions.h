/* Runs of matches between one sequence and a tile of others. Compiled through dispatch.h. */

#define TILE 16 /* sequences side by side */
#define FLUSH 2048 /* positions whose gains surely add up in 32 bits, for a degree up to 1,000 */

/* out[lane] += factor * the sum over k of (degree - k + 1) * the number of places where x and the
 * lane's sequence end the same k letters. A negative symbol matches nothing. */
LOOP(void, add_runs)(const int32_t *x, const int32_t *tile, ptrdiff_t n, int32_t degree, double factor,
                     double *out) {
    typedef VECTOR(int32_t, AVX2 ? 8 : 4) lanes;
    enum { WIDTH = AVX2 ? 8 : 4, PARTS = TILE / WIDTH };
    lanes run[PARTS] = {{0}}, gain[PARTS] = {{0}};
    for (ptrdiff_t first = 0; first < n; first += FLUSH) {
        lanes total[PARTS] = {{0}};
        for (ptrdiff_t p = first; p < n && p < first + FLUSH; p++) {
            int32_t symbol = x[p] < 0 ? INT32_MIN : x[p];
            for (int v = 0; v < PARTS; v++) {
                lanes same = *(const lanes *)(tile + p * TILE + v * WIDTH) == symbol;
                gain[v] = (gain[v] + (degree - run[v])) & same;
                run[v] = (run[v] - (run[v] < degree)) & same;
                total[v] += gain[v];
            }
        }
        int32_t totals[TILE];
        memcpy(totals, total, sizeof totals);
        for (int lane = 0; lane < TILE; lane++) out[lane] += factor * totals[lane];
    }
}
