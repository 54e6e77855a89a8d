/* When it is loaded, OpenBLAS starts a thread for each core. Each maps 128 MiB, and retries for
 * ever if that fails. Only the environment can prevent this, and only before the library is loaded,
 * so under a limit on address space the program executes itself again with that setting. */
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void restart_without_blas_threads(int argc, char **argv, char **environment) {
  (void)argc;
  static char setting[] = "OPENBLAS_NUM_THREADS=1";
  struct rlimit space = {0}, data = {0};
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data);
  if ((space.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY) ||
      (*environment && !strcmp(*environment, setting)))
    return;
  size_t count = 0;
  while (environment[count])
    count++;
  char *extended[count + 2];
  extended[0] = setting; /* getenv returns the first match */
  memcpy(extended + 1, environment, (count + 1) * sizeof *environment);
  execve("/proc/self/exe", argv, extended);
}

/* The functions of .preinit_array run before the constructors of all shared libraries. */
__attribute__((section(".preinit_array"),
               used)) static void (*const preinit)(int, char **,
                                                   char **) = restart_without_blas_threads;
