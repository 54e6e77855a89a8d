/* What users call the library's choices. Each list follows its enumeration and ends with NULL. */
#ifndef OUTPUT_NAMES_H
#define OUTPUT_NAMES_H

extern const char *const problem_names[];
extern const char *const source_names[];
extern const char *const matrix_names[];
extern const char *const device_names[];
extern const char *const mode_names[];
extern const char *const exchange_names[];
extern const char *const packing_names[];
extern const char *const algorithm_names[];
extern const char *const operator_names[];

#endif
