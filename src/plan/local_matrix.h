/* The blocks, rows and halos of one rank. */
#ifndef PLAN_LOCAL_MATRIX_H
#define PLAN_LOCAL_MATRIX_H

#include "plan/partition.h"

typedef enum { SEND_X, RECEIVE_X, SEND_Y, RECEIVE_Y } Traffic;

/* Rows that are exchanged because a dense block and its rows have different owners. */
typedef struct {
  Traffic traffic;
  int peer;
  Index first, count; /* of x, or of the results */
} Halo;

typedef struct {
  Partition partition;
  int rank;
  Index first_row, row_count; /* that it holds of each vector */

  /* The blocks that it assembles: first those that need no other rank, then those with a halo, and
   * last those that are split into factor slices. `list.bytes` is still the total of all ranks. */
  BlockList list;
  Index local_end, halo_end;

  Index halo_count, slice_count;
  Halo *halos;               /* sorted by traffic, peer and row */
  FactorSlice *slices;       /* in the order of the whole list, and V before U */
  int64_t coefficient_count; /* of all slices, for each real array */
} LocalMatrix;

/* A pure function of its arguments, so one process can compute any rank's matrix. */
Status create_local_matrix(LocalMatrix *matrix, const BlockList *list, const Partition *partition,
                           int rank, Pool *pool);

/* Iterates `rank`, from -1, over the owners of a block's rows or columns; false after the last.
 * `rows` gets the first and the end of that rank's part. */
bool get_next_holder(const LocalMatrix *matrix, const Block *block, int role, int *rank,
                     Index rows[2]);

/* Call it again when the ranks of the slices have changed. */
void assign_coefficient_offsets(LocalMatrix *matrix);

/* The bytes that the rank multiplies. */
double get_local_bytes(const LocalMatrix *matrix);

#endif
