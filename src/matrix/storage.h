/* The interface of a storage: how one thread assembles a block, and multiplies by it. */
#ifndef MATRIX_STORAGE_H
#define MATRIX_STORAGE_H

#include "matrix/blocks.h"

#ifndef CMPLX /* glibc defines it for GCC alone */
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#endif

/* The most rows and columns of a dense block: its parts of x and y stay in the L1 cache. */
enum { STRIP = 512 };

/* The state of one thread in an assembly. */
typedef struct {
  const BlockList *list; /* with its integrals prepared */
  Pool storage, scratch; /* the first holds the blocks, and outlives the assembly */
  char *next;            /* the unused part of the newest allocation in `storage` */
  size_t available_bytes;
  Patch patch[2];   /* the block's rows and columns */
  void *buffers[5]; /* in `scratch`; they grow as needed */
} Assembler;

/* Makes at least `bytes` of zeroed storage available at `next`. False if a pool has failed. */
static inline bool reserve_storage(Assembler *assembler, size_t bytes) {
  enum { ALLOCATION_BYTES = 64 << 20 };
  if (bytes > assembler->available_bytes) {
    assembler->available_bytes = MAX(bytes, (size_t)ALLOCATION_BYTES);
    assembler->next = pool_alloc(&assembler->storage, assembler->available_bytes, 1);
  }
  return !assembler->storage.failed && !assembler->scratch.failed;
}

static inline void commit_storage(Assembler *assembler, size_t bytes) {
  assembler->next += bytes;
  assembler->available_bytes -= bytes;
}

/* The operands of y += A x on one thread. Each vector is stored as one padded array for each of its
 * components: the real part, and then any imaginary part. */
typedef struct {
  int vector_count;
  const void *x; /* in the list's working precision */
  double *y;
  size_t x_stride, y_stride;         /* the distance between two such arrays */
  void *scratch;                     /* get_scratch_bytes, zeroed before the first product */
  Index max_rank;                    /* of any block */
  struct DeviceWorkspace *workspace; /* on a device, it holds x and y instead, */
  int first_vector;                  /* of all vectors */
} Operands;

/* `width` is the number of vectors times their components. */
static inline size_t get_scratch_bytes(int width, Index max_rank) {
  return (size_t)2 * width * (STRIP + PADDING + padded(max_rank)) * sizeof(double);
}

/* The rows that one rank holds of one factor of a low-rank block U V^T. A set of coefficients has
 * block.rank values for each real array, and offsets are counted in such values. */
typedef struct {
  Block block; /* its data and bytes are those of the slice */
  int role;    /* TEST for U, TRIAL for V */
  Index first, count;
  int64_t output_offset, input_offset; /* of its own set, and of those of the other factor */
  int input_count;                     /* the slices of the other factor */
} FactorSlice;

/* Projection sets a slice's coefficients to factor^T x. Expansion adds the factor times the sum of
 * the received coefficients to y. Without symmetry, V only projects and U only expands. */
static inline bool is_slice_active(const BlockList *list, const FactorSlice *slice, bool expand) {
  return list->symmetric || slice->role == (expand ? TEST : TRIAL);
}

typedef struct {
  Index first, count;
} IndexRange;

/* What a storage on a device adds. The device holds x and y, so a product copies them. Call each
 * `free` function after any status of its `create` function. */
typedef struct {
  /* `node_rank` selects one of a node's GPUs. */
  Status (*get_name)(minibem_device kind, int node_rank, char name[MINIBEM_NAME_SIZE]);
  Status (*create_matrix)(BlockList *list, minibem_device kind, int node_rank, Pool *pool);
  Status (*get_assembly_status)(const BlockList *list);
  void (*free_matrix)(BlockList *list);
  Status (*create_workspace)(struct DeviceWorkspace **workspace, const BlockList *list,
                             int vector_count, Pool *pool);
  void (*free_workspace)(struct DeviceWorkspace *workspace);
  /* `x` starts with the first of `vectors`, and its arrays are padded(columns) apart. */
  void (*upload_vectors)(struct DeviceWorkspace *workspace, IndexRange vectors, const void *x);
  /* Moves rows of y to results[row][vector][component], and clears them; after a failed copy they
   * are NaN. `vectors` is the range that was multiplied. Blocks of later rows may be running. */
  void (*download_results)(struct DeviceWorkspace *workspace, IndexRange rows, IndexRange vectors,
                           double *results);
} DeviceOperations;

typedef struct Storage {
  const char *name;
  minibem_matrix kind;         /* as reported */
  bool is_compressed;          /* admissible blocks are low-rank */
  bool uses_symmetry;          /* a symmetric matrix stores one triangle */
  bool uses_single_precision;  /* if the tolerance allows it */
  bool is_serial;              /* each domain is one block, on rank 0 */
  size_t thread_address_bytes; /* that a library maps for each thread in the first product */

  /* Of one entry of a dense block; an estimate is enough. */
  double (*get_entry_bytes)(const BlockList *list);
  /* Sets the block's data, bytes and rank, unless a pool fails. */
  void (*assemble_block)(Assembler *assembler, Block *block);
  void (*multiply_blocks)(const BlockList *list, Index first, Index count,
                          const Operands *operands);

  /* Compressed storage only. A factor's rows are stored consecutively, V's before U's. */
  const void *(*skip_factor_rows)(const void *data, Index row_count, uint16_t *rank);
  void (*multiply_slices)(const BlockList *list, const FactorSlice *slices, Index count,
                          bool expand, void *coefficients, const Operands *operands);

  const DeviceOperations *device; /* NULL on the host */
} Storage;

static inline double get_double_entry_bytes(const BlockList *list) {
  return list->component_count * (double)sizeof(double);
}

/* Selects the version of a function for a list's working precision. */
#define IN_PRECISION(list, name)                                                                   \
  ((list)->word_bytes == sizeof(float) ? name##_single : name##_double)

#endif
