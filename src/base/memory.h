#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

/* The bytes that each of `processes` on this node may still take: the least of what the node has
 * available, what their control groups allow, and this process's limit on address space. */
double memory_available(int processes);

/* The largest resident size of this process so far. */
double get_peak_bytes(void);

#endif
