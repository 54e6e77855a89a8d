/* Scalars and the arithmetic on them that every layer needs. */
#ifndef BASE_TYPES_H
#define BASE_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* Numbers a vertex, a triangle or an unknown of the whole problem. Products of two are size_t. */
typedef int32_t Index;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

static inline int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* The first index of `part` when `count` indices are split evenly into `part_count` parts. */
static inline Index get_partition_start(Index count, int part, int part_count) {
  return (Index)((int64_t)count * part / part_count);
}

static inline void add_values(double *sums, const double *values, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++)
    sums[i] += values[i];
}

/* SplitMix64's mixer: a bijection in which every bit of the result depends on every bit of `key`.
 */
static inline uint64_t hash_integer(uint64_t key) {
  uint64_t z = (key + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

/* A pseudo-random number in [-1, 1) that depends on `key` alone. */
static inline double noise(uint64_t key) { return (double)(hash_integer(key) >> 11) * 0x1p-52 - 1; }

#endif
