/* The working precision of a file named *_real.c, and SIMD vectors of it. Such a file is compiled
 * twice: REAL(name) is name_single in one object and name_double in the other.
 *
 * Lanes are the vector extension of GCC and Clang, so the same code serves every processor. */
#ifndef BASE_REAL_H
#define BASE_REAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVX__
#include <immintrin.h>
#endif

#ifdef REAL_IS_DOUBLE
#define REAL(name) name##_double
#define INTRINSIC(name) WIDE(name##_pd)
typedef double real;
static const real TINY = 1e-150;      /* its square is still a normal number */
typedef uint64_t word;                /* as wide as a real */
static const real ROUNDER = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
#else
#define REAL(name) name##_single
#define INTRINSIC(name) WIDE(name##_ps)
typedef float real;
typedef uint32_t word;
static const real TINY = 1e-18F;
static const real ROUNDER = 0x1.8p23F;
#endif

#ifdef __AVX512F__
#define VECTOR_BYTES 64
#define WIDE(name) _mm512_##name
#else
#define VECTOR_BYTES 32
#define WIDE(name) _mm256_##name
#endif

typedef real Lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef word Words __attribute__((vector_size(VECTOR_BYTES)));
enum { LANES = sizeof(Lanes) / sizeof(real), WORD_BITS = 8 * sizeof(word) };

/* For small kernels whose constant arguments must fold away. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 20")

static inline Lanes lanes_of(real value) { return value - (Lanes){0}; }

static inline Lanes lanes_load(const real *values) {
  Lanes lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

static inline void lanes_store(real *values, Lanes lanes) { memcpy(values, &lanes, sizeof lanes); }

/* Through memory: writing one element of a vector would rewrite all of it. */
static inline void lane_set(Lanes *lanes, int lane, double value) {
  ((real *)lanes)[lane] = (real)value;
}

static inline void lanes_add_to(double *sums, Lanes lanes) {
  real values[LANES];
  lanes_store(values, lanes);
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++)
    sums[i] += values[i];
}

/* Opaque, so that a shift by it is one instruction for each lane, which is the faster kind. */
static inline Words words_of(word value) {
  Words words = value + (Words){0};
#ifdef __AVX2__
  __asm__("" : "+v"(words));
#endif
  return words;
}

static inline Lanes lanes_abs(Lanes x) { return (Lanes)((Words)x & (~(word)0 >> 1)); }

/* Bit i is set if a[i] < b[i]. */
static inline unsigned lanes_below(Lanes a, Lanes b) {
#if defined __AVX512F__ && defined REAL_IS_DOUBLE
  return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif defined __AVX512F__
  return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#elif defined __AVX__
  return INTRINSIC(movemask)((Lanes)(a < b));
#else
  unsigned bits = 0;
  for (int i = 0; i < LANES; i++)
    bits |= (unsigned)(a[i] < b[i]) << i;
  return bits;
#endif
}

static inline bool lanes_all_below(Lanes a, Lanes b) {
  return lanes_below(a, b) == (1U << LANES) - 1;
}

/* a where x < y, and b elsewhere. */
static inline Lanes lanes_if_below(Lanes x, Lanes y, Lanes a, Lanes b) {
#ifdef __AVX512F__
  return INTRINSIC(mask_blend)(lanes_below(x, y), b, a);
#elif defined __AVX__
  return INTRINSIC(blendv)(b, a, (Lanes)(x < y));
#else
  Words mask = (Words)(x < y);
  return (Lanes)(((Words)a & mask) | ((Words)b & ~mask));
#endif
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
#ifdef __AVX__
  return INTRINSIC(max)(a, b);
#else
  return lanes_if_below(b, a, a, b);
#endif
}

/* 0, 1, 2, ... */
ALWAYS_INLINE Words lanes_index(void) {
  static const word index[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Words words;
  memcpy(&words, index, sizeof words);
  return words;
}

/* Lane i takes lane index[i] of a, or of b if that is LANES or more. */
ALWAYS_INLINE Lanes lanes_shuffle(Lanes a, Lanes b, Words index) {
#ifdef __clang__
  Lanes shuffled;
  UNROLL
  for (int i = 0; i < LANES; i++)
    shuffled[i] = index[i] < LANES ? a[index[i] % LANES] : b[index[i] % LANES];
  return shuffled;
#else
  return __builtin_shuffle(a, b, index);
#endif
}

ALWAYS_INLINE Lanes lanes_swap(Lanes x, word distance) {
  return lanes_shuffle(x, x, lanes_index() ^ distance);
}

/* Adds up the lanes whose numbers agree modulo `period`. */
ALWAYS_INLINE Lanes lanes_fold(Lanes x, word period) {
  UNROLL
  for (word distance = LANES / 2; distance >= period; distance /= 2)
    x += lanes_swap(x, distance);
  return x;
}

static inline real lanes_sum(Lanes x) { return lanes_fold(x, 1)[0]; }

static inline real lanes_largest(Lanes x) {
  UNROLL
  for (word distance = LANES / 2; distance > 0; distance /= 2)
    x = lanes_max(x, lanes_swap(x, distance));
  return x[0];
}

/* Of each pair of lanes `distance` apart, the lower or the upper one: a's goes to the lower lane of
 * the pair, and b's to the upper. */
ALWAYS_INLINE Lanes lanes_weave(Lanes a, Lanes b, word distance, bool upper) {
  Words own = lanes_index() + (lanes_index() & distance) * (LANES / distance);
  return lanes_shuffle(a, b, upper ? own | distance : own & ~distance);
}

ALWAYS_INLINE Lanes lanes_merge(Lanes a, Lanes b, word distance) {
  return lanes_weave(a, b, distance, false) + lanes_weave(a, b, distance, true);
}

ALWAYS_INLINE void lanes_transpose(Lanes x[LANES]) {
  UNROLL
  for (word distance = 1; distance < LANES; distance *= 2) {
    UNROLL
    for (size_t pair = 0; pair < LANES / 2; pair++) {
      Lanes *a = x + 2 * pair - pair % distance;
      Lanes lower = lanes_weave(a[0], a[distance], distance, false);
      a[distance] = lanes_weave(a[0], a[distance], distance, true);
      a[0] = lower;
    }
  }
}

/* The sums of x[0] to x[3], in the first four lanes. */
static inline Lanes lanes_four_sums(const Lanes x[4]) {
  return lanes_fold(lanes_merge(lanes_merge(x[0], x[1], 1), lanes_merge(x[2], x[3], 1), 2), 4);
}

/* The processor's guess has 12 or 14 bits, and each Newton step doubles them. */
static inline Lanes lanes_inverse_root(Lanes x) {
#if defined __AVX512F__ || (defined __AVX__ && !defined REAL_IS_DOUBLE)
#ifdef __AVX512F__
  Lanes guess = INTRINSIC(rsqrt14)(x);
#else
  Lanes guess = INTRINSIC(rsqrt)(x);
#endif
  for (int bits = 0; bits < WORD_BITS; bits += 32)
    guess *= (real)1.5 - (real)0.5 * x * guess * guess;
  return guess;
#else
  for (int i = 0; i < LANES; i++)
    x[i] = 1 / _Generic((real)0, float : sqrtf, double : sqrt)(x[i]);
  return x;
#endif
}

/* Converts each element of a SIMD vector. GCC has the built-in function from version 9. */
#if defined(__clang__) || __GNUC__ >= 9
#define CONVERT_VECTOR(vector, Type) __builtin_convertvector(vector, Type)
#else
#define CONVERT_VECTOR(vector, Type)                                                               \
  __extension__({                                                                                  \
    Type converted;                                                                                \
    for (int lane = 0; lane < LANES; lane++)                                                       \
      converted[lane] = (vector)[lane];                                                            \
    converted;                                                                                     \
  })
#endif

#endif
