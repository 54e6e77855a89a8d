#include "mesh/table.h"

static uint64_t mix_hash(uint64_t hash, int64_t word) {
  hash = (hash ^ (uint64_t)word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

/* The slot that holds the key, or the empty one in which it belongs. Files number what is close
 * together in turn, so the first few tries follow `a`, and mostly find their slots in the cache.
 * The later ones take long strides, out of the full runs that this leaves. */
static Index *find_slot(const Table *table, Key key) {
  enum { NEARBY = 4 };
  uint64_t hash = mix_hash(mix_hash(mix_hash(mix_hash(0, key.a), key.b), key.c), 0);
  for (uint64_t i = 0;; i++) {
    uint64_t at =
        i < NEARBY ? NEARBY * (uint64_t)key.a + (hash + i) % NEARBY : hash + i * (hash >> 32 | 1);
    Index *slot = &table->slots[at & (table->slot_count - 1)];
    if (!*slot)
      return slot;
    Key held = table->entries[*slot - 1].key;
    if (held.a == key.a && held.b == key.b && held.c == key.c)
      return slot;
  }
}

static bool grow_table(Table *table) {
  if (2 * (size_t)table->count < table->slot_count)
    return true;
  size_t slot_count = MAX(64, 2 * table->slot_count);
  if (slot_count / 2 > INT32_MAX)
    table->pool->failed = slot_count * sizeof(Index);
  Index *slots = table->pool->failed ? NULL : pool_alloc(table->pool, slot_count, sizeof *slots);
  TableEntry *entries = pool_reserve(table->pool, table->entries, slot_count / 2, sizeof *entries);
  if (!slots || !entries)
    return false;
  table->entries = entries;
  pool_release(table->pool, table->slots);
  table->slots = slots;
  table->slot_count = slot_count;
  for (Index i = 0; i < table->count; i++)
    *find_slot(table, entries[i].key) = i + 1;
  return true;
}

Index table_get(const Table *table, Key key) {
  Index entry = table->count ? *find_slot(table, key) : 0;
  return entry ? table->entries[entry - 1].value : NONE;
}

Index *table_put(Table *table, Key key) {
  if (!grow_table(table)) {
    table->spare = NONE;
    return &table->spare;
  }
  Index *slot = find_slot(table, key);
  if (!*slot) {
    table->entries[table->count] = (TableEntry){key, NONE};
    *slot = ++table->count;
  }
  return &table->entries[*slot - 1].value;
}
