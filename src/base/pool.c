#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* Stands in the cache line before its allocation. */
struct PoolEntry {
  struct PoolEntry *next, *previous;
  size_t bytes;
};

static struct PoolEntry *entry_of(void *array) {
  return (struct PoolEntry *)((char *)array - CACHE_LINE);
}

static void *zeroed_pages(size_t bytes) {
  void *pages =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    return NULL;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

static void *zeroed_lines(size_t bytes) {
  void *lines = NULL;
  return posix_memalign(&lines, CACHE_LINE, bytes) ? NULL : memset(lines, 0, bytes);
}

void *pool_alloc(Pool *pool, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
    bytes = SIZE_MAX / 2;
  struct PoolEntry *entry =
      bytes < HUGE_PAGE ? zeroed_lines(CACHE_LINE + bytes) : zeroed_pages(CACHE_LINE + bytes);
  if (!entry) {
    pool->failed = CACHE_LINE + bytes;
    return NULL;
  }
  *entry = (struct PoolEntry){.next = pool->entries, .bytes = bytes};
  if (entry->next)
    entry->next->previous = entry;
  pool->entries = entry;
  return (char *)entry + CACHE_LINE;
}

void *pool_reserve(Pool *pool, void *array, size_t needed, size_t size) {
  size_t held = array ? entry_of(array)->bytes / size : 0;
  if (array && needed <= held)
    return array;
  if (pool->failed)
    return NULL;
  void *larger = pool_alloc(pool, needed > 2 * held ? needed : 2 * held, size);
  if (larger && array) {
    memcpy(larger, array, held * size);
    pool_release(pool, array);
  }
  return larger;
}

char *pool_printf(Pool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = pool_alloc(pool, size, 1);
  if (text) {
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
  }
  return text;
}

static void entry_free(struct PoolEntry *entry) {
  if (entry->bytes < HUGE_PAGE)
    free(entry);
  else
    munmap(entry, CACHE_LINE + entry->bytes);
}

void pool_release(Pool *pool, void *array) {
  if (!array)
    return;
  struct PoolEntry *entry = entry_of(array);
  *(entry->previous ? &entry->previous->next : &pool->entries) = entry->next;
  if (entry->next)
    entry->next->previous = entry->previous;
  entry_free(entry);
}

Status pool_status(const Pool *pool) {
  if (!pool->failed)
    return MINIBEM_OK;
  return set_error(MINIBEM_NO_RESOURCES, "out of memory: cannot allocate another %.3g MiB",
                   (double)pool->failed / (1 << 20));
}

void pool_free(Pool *pool) {
  for (struct PoolEntry *entry = pool->entries, *next = NULL; entry; entry = next) {
    next = entry->next;
    entry_free(entry);
  }
  *pool = (Pool){0};
}
