/* The options of one command, gathered from its command line, its case file and the defaults. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/pool.h"
#include "cli/option_table.h"

typedef struct Options Options;

typedef struct {
  const char *name;
  Scope scope;
  Status (*run)(Options *options);
  const char *operands, *help;
  int least_files, most_files;
  bool parallel; /* runs on all ranks, and its one file is a case file */
  bool needs_mpi;
} Command;

struct Options {
  const Command *command;
  json_t *values; /* by name, for each option that applies and is given or has a default */
  int file_count;
  char **files;       /* the arguments that are not options */
  const char *unused; /* names in the case file that are meant for another command or problem */
  Pool pool;          /* lasts as long as the command */
};

/* Collective. Reads the arguments after the command's name, and checks that all ranks have the
 * same values. Call options_free after any status. */
Status options_read(Options *options, const Command *command, int count, char **arguments);
void options_free(Options *options);

/* An option without a value gives NULL or 0, and so does "auto" as a number. */
json_t *option_value(const Options *options, const char *name);
const char *option_text(const Options *options, const char *name);
double option_number(const Options *options, const char *name);

/* The frequencies or else the wavenumbers, or NULL. */
json_t *option_waves(const Options *options);

/* The index of the value among the option's choices; for a list, of its element `index`. */
int option_choice(const Options *options, const char *name, size_t index);

#endif
