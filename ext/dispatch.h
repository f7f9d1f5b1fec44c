/* Compiles a header of hot loops twice, for AVX2 and portably, and picks one at run time.
 *
 *     #define LOOPS "dense.h"         the header, which has no include guard
 *     #include "dispatch.h"
 *
 * In that header, `LOOP(void, name)(...) {...}` defines a function, `HELPER(type, name)` an
 * inlined one, and `OWN(name)` names either from within. Cython calls `DISPATCH(name)`.
 * STRUCTK_SIMD=portable in the environment forces the portable versions.
 */
#ifndef STRUCTK_DISPATCH_H
#define STRUCTK_DISPATCH_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Vectors that may be loaded from, and stored to, any address. */
#define VECTOR(type, lanes) \
    type __attribute__((vector_size(sizeof(type) * (lanes)), aligned(1), may_alias))
typedef VECTOR(double, 4) f64x4;
typedef VECTOR(float, 4) f32x4;
typedef VECTOR(int64_t, 4) i64x4;
typedef VECTOR(uint64_t, 4) u64x4;

#define AT(address) (*(f64x4 *)(address))
#define SPLAT(x) ((f64x4){(x), (x), (x), (x)})
#define SELECT(mask, a, b) ((f64x4)(((i64x4)(mask) & (i64x4)(a)) | (~(i64x4)(mask) & (i64x4)(b))))
#define LOOP(type, name) static __attribute__((unused)) TARGET type OWN(name)
#define HELPER(type, name) static inline __attribute__((always_inline)) TARGET type OWN(name)

#if defined(__x86_64__)
#include <immintrin.h>
static int use_avx2;
__attribute__((constructor)) static void choose_loops(void) {
    const char *choice = getenv("STRUCTK_SIMD");
    __builtin_cpu_init();
    use_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi2") && !(choice && strcmp(choice, "portable") == 0);
}
#define DISPATCH(name) (use_avx2 ? name##_avx2 : name##_portable)
#else
static const int use_avx2 = 0;
#define DISPATCH(name) name##_portable
#endif
#endif

#if defined(__x86_64__)
#define AVX2 1
#define OWN(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define MAX4(a, b) ((f64x4)_mm256_max_pd(a, b))
#define MIN4(a, b) ((f64x4)_mm256_min_pd(a, b))
#define ANY4(mask) _mm256_movemask_pd((__m256d)(mask))
#define WIDEN4(address) ((f64x4)_mm256_cvtps_pd(_mm_loadu_ps(address)))
#include LOOPS
#undef AVX2
#undef OWN
#undef TARGET
#undef MAX4
#undef MIN4
#undef ANY4
#undef WIDEN4
#endif

#define AVX2 0
#define OWN(name) name##_portable
#define TARGET
#define MAX4(a, b) ({ f64x4 a_ = (a), b_ = (b); SELECT(a_ > b_, a_, b_); })
#define MIN4(a, b) ({ f64x4 c_ = (a), d_ = (b); SELECT(c_ < d_, c_, d_); })
#define ANY4(mask) ({ i64x4 m_ = (i64x4)(mask); (m_[0] | m_[1] | m_[2] | m_[3]) != 0; })
#define WIDEN4(address) __builtin_convertvector(*(const f32x4 *)(address), f64x4)
#include LOOPS
#undef AVX2
#undef OWN
#undef TARGET
#undef MAX4
#undef MIN4
#undef ANY4
#undef WIDEN4
#undef LOOPS
