/* Every storage. Each is defined in the file or directory of its name. */
#ifndef STORAGE_STORAGES_H
#define STORAGE_STORAGES_H

#include "matrix/storage.h"

extern const Storage blas_storage, reference_storage, device_storage;

#endif
