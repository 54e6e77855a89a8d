/* Device memory and page-locked host memory. A build without offloading has no device but the host,
 * and uses the C library: Clang's host runtime does not include the omp_target_* routines. */
#ifndef STORAGE_DEVICE_MEMORY_H
#define STORAGE_DEVICE_MEMORY_H

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef MINIBEM_OFFLOAD
enum { IS_OFFLOAD_BUILD = 1 };
/* Extensions of LLVM's offloading runtime, which its omp.h does not declare. */
void *llvm_omp_target_alloc_host(size_t bytes, int device);
void llvm_omp_target_free_host(void *address, int device);

#define allocate_on_device omp_target_alloc
#define free_on_device omp_target_free
#define allocate_page_locked llvm_omp_target_alloc_host
#define free_page_locked llvm_omp_target_free_host
#define copy_between_devices(target, target_device, source, source_device, bytes)                  \
  omp_target_memcpy(target, source, bytes, 0, 0, target_device, source_device)
#else
enum { IS_OFFLOAD_BUILD = 0 };
#define allocate_on_device(bytes, device) malloc(bytes)
#define free_on_device(address, device) free(address)
#define allocate_page_locked allocate_on_device
#define free_page_locked free_on_device
#define copy_between_devices(target, target_device, source, source_device, bytes)                  \
  ((void)(target_device), (void)(source_device), memcpy(target, source, bytes), 0)
#endif

#endif
