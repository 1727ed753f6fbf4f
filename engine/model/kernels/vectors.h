// Vectors as wide as this processor's, and the few operations that differ between processors.

#include <immintrin.h>
#include <math.h>
#include <stdint.h>

#if defined(__AVX512VNNI__)
#define LANES 16
#define BY_WIDTH(name) _mm512_##name
#define LANE_NUMBERS {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
typedef __m512i Bits;
typedef __m256i_u Halves;
#elif defined(__AVX2__) && defined(__F16C__)
#define LANES 8
#define BY_WIDTH(name) _mm256_##name
#define LANE_NUMBERS {0, 1, 2, 3, 4, 5, 6, 7}
typedef __m256i Bits;
typedef __m128i_u Halves;
#else
#error "These kernels need AVX2."
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define VECTOR(type) __attribute__((vector_size(LANES * sizeof(type)), aligned(1), may_alias))

typedef float Floats VECTOR(float);
typedef int32_t Ints VECTOR(int32_t);
typedef uint8_t Bytes VECTOR(uint8_t);

#define FLOATS(pointer) (*(Floats *)(pointer))
#define INTS(pointer) (*(Ints *)(pointer))
#define LANE ((Ints)LANE_NUMBERS)

// In each lane, add four products of an unsigned byte and a signed one. ZERO is the code for 0.
#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)
#define ZERO 128
INLINE Ints add_products(Ints sums, Ints inputs, Ints weights) {
#if LANES == 16
    // Given the intrinsic, GCC copies every sum to another register and back.
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
    return sums;
#else
    return (Ints)_mm256_dpbusd_avx_epi32((Bits)sums, (Bits)inputs, (Bits)weights);
#endif
}
#else
// Without VNNI, sums of two products saturate at 16 bits, so inputs give up a bit.
#define ZERO 64
INLINE Ints add_products(Ints sums, Ints inputs, Ints weights) {
    Bits pairs = _mm256_maddubs_epi16((Bits)inputs, (Bits)weights);
    return sums + (Ints)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}
#endif

INLINE Floats spread(float value) { return BY_WIDTH(set1_ps)(value); }
INLINE Floats larger(Floats one, Floats other) { return BY_WIDTH(max_ps)(one, other); }
INLINE Floats from_halves(const uint16_t *at) { return BY_WIDTH(cvtph_ps)(*(Halves *)at); }
INLINE void to_halves(uint16_t *at, Floats all) { *(Halves *)at = BY_WIDTH(cvtps_ph)(all, 0); }

INLINE float total(Floats all) {
    UNROLLED for (int gap = 1; gap < LANES; gap *= 2) all += __builtin_shuffle(all, LANE ^ gap);
    return all[0];
}

INLINE float largest(Floats all) {
    UNROLLED for (int gap = 1; gap < LANES; gap *= 2)
        all = larger(all, __builtin_shuffle(all, LANE ^ gap));
    return all[0];
}

// Lane i of the result is the total of vector i. The vectors are overwritten.
INLINE Floats totals(Floats each[LANES]) {
    UNROLLED for (int left = LANES / 2; left; left /= 2)
        UNROLLED for (int at = 0; at < left; at++)
            each[at] = __builtin_shuffle(each[2 * at], each[2 * at + 1], 2 * LANE) +
                       __builtin_shuffle(each[2 * at], each[2 * at + 1], 2 * LANE + 1);
    return each[0];
}

// e^x as 2^whole * e^rest, by Taylor's series: good to a few parts in ten million.
INLINE Floats exponential(Floats x) {
    x = -larger(-larger(x, spread(-80)), spread(-80));
    Ints whole = (Ints)BY_WIDTH(cvtps_epi32)(x * (float)M_LOG2E);
    Floats rest = x - __builtin_convertvector(whole, Floats) * (float)M_LN2, series = spread(1);
    UNROLLED for (int power = 6; power; power--) series = 1 + series * (rest * (1.0f / power));
    return (Floats)((Ints)series + (whole << 23));
}
