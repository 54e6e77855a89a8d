#include "output/termination.h"

#include "base/types.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { WRITER_TIMEOUT_SECONDS = 5 };

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static const char *temporary_file;
static void (*callback)(void *context);
static void *callback_context;

static sem_t signal_semaphore;
static atomic_int signal_number;
static unsigned delay_seconds;

void defer_termination(void) { pthread_mutex_lock(&mutex); }
void allow_termination(void) { pthread_mutex_unlock(&mutex); }

void set_temporary_file(const char *path) { temporary_file = path; }

void set_termination_callback(void (*function)(void *context), void *context) {
  callback = function;
  callback_context = context;
}

/* sigwait would miss signals: libraries start threads, which do not block them, before main. */
static void handle_signal(int number) {
  signal_number = number;
  sem_post(&signal_semaphore);
}

static void *run_monitor(void *unused) {
  while (sem_wait(&signal_semaphore) != 0)
    ;
  sleep(delay_seconds);
  defer_termination();
  if (temporary_file)
    unlink(temporary_file);
  if (callback)
    callback(callback_context);
  int number = signal_number;
  signal(number, SIG_DFL);
  raise(number);
  _exit(128 + number); /* process 1 of a container ignores the signal */
  return unused;
}

void start_termination_monitor(bool is_writer) {
  static const int signals[] = {SIGTERM, SIGINT, SIGHUP};
  delay_seconds = is_writer ? 0 : WRITER_TIMEOUT_SECONDS;
  sem_init(&signal_semaphore, 0, 0);
  pthread_t monitor;
  if (pthread_create(&monitor, NULL, run_monitor, NULL))
    return;
  pthread_detach(monitor);
  for (size_t i = 0; i < LENGTH(signals); i++)
    if (signal(signals[i], handle_signal) == SIG_IGN)
      signal(signals[i], SIG_IGN);
}
