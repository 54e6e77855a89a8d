/* A pool owns allocations that are freed together. A zeroed Pool is empty and ready for use.
 * Failure is sticky: make several allocations, then test `failed` once before using any.
 * A pool belongs to one thread at a time. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/status.h"

#include <stddef.h>

enum { CACHE_LINE = 64 };

typedef struct {
  struct PoolEntry *entries;
  size_t failed; /* the bytes of a request that could not be met, or 0 */
} Pool;

/* Zeroed and aligned to a cache line. Large pieces are on huge pages, and cost nothing until they
 * are touched. */
void *pool_alloc(Pool *pool, size_t count, size_t size);

/* Returns `array`, moved if need be, with room for `needed` elements. `array` is NULL or comes
 * from this pool. Once the pool has failed the array no longer grows: the result is NULL, and the
 * pool still owns the old array. */
void *pool_reserve(Pool *pool, void *array, size_t needed, size_t size);

/* Appends `item` to an array that grows by pool_reserve, unless the pool has failed. */
#define POOL_APPEND(pool, array, count, item)                                                      \
  do {                                                                                             \
    void *grown = pool_reserve(pool, array, (size_t)(count) + 1, sizeof *(array));                 \
    if (grown)                                                                                     \
      ((array) = grown)[(count)++] = (item);                                                       \
  } while (0)

char *pool_printf(Pool *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3), nonnull));

/* Frees one allocation early. NULL is allowed. */
void pool_release(Pool *pool, void *array);

/* MINIBEM_OK, or MINIBEM_NO_RESOURCES with a message if any request has failed. */
Status pool_status(const Pool *pool);

void pool_free(Pool *pool);

/* Declares an empty pool that is freed at the end of its scope. */
#define SCOPED_POOL(name) __attribute__((cleanup(pool_free))) Pool name = {0}

#endif
