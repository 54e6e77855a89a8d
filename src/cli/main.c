#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/world.h"
#include "output/escape.h"
#include "output/file.h"
#include "output/json.h"
#include "output/names.h"
#include "output/termination.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

static const Command commands[] = {
    {"solve", SOLVE, command_solve, "[CASE.ini] [options]",
     "Assemble, solve, verify, and print the answer.", .most_files = 1, .parallel = true,
     .needs_mpi = true},
    {"bench", BENCH, command_bench, "[CASE.ini] [options]",
     "Assemble once, then time the product in each mode.", .most_files = 1, .parallel = true,
     .needs_mpi = true},
    {"compare", COMPARE, command_compare, "A.json B.json [--tolerance T]",
     "Compare the physical results of two reports.", .least_files = 2, .most_files = 2},
    {"check", CHECK, command_check, "[CASE.ini] [options]",
     "Describe the mesh, its repairs and faults, and the memory that a solve needs.",
     .most_files = 1, .parallel = true, .needs_mpi = true},
    {"calibrate", CALIBRATE, command_calibrate, "--report NET.json",
     "Measure the network, and fit its models.", .parallel = true, .needs_mpi = true},
    {"predict", PREDICT, command_predict, "--network NET.json REPORT.json [options]",
     "Predict a run on other rank counts or another network.", .least_files = 1, .most_files = 1,
     .needs_mpi = true},
    {"plot", PLOT, command_plot, "REPORT.json... --output PAGE.html",
     "Draw reports as one self-contained page.", .least_files = 1, .most_files = INT_MAX},
    {0}};

static void print_program_help(void) {
  puts("minibem: a hybrid MPI+OpenMP boundary element mini-application\n");
  for (const Command *command = commands; command->name; command++)
    printf("  minibem %s %s\n      %s\n", command->name, command->operands, command->help);
  puts("  minibem COMMAND --help\n      List the options of a command.\n"
       "  minibem --version\n\n"
       "Start it alone, with mpirun or with srun. OMP_NUM_THREADS sets each rank's threads.\n"
       "Exit status: 0 valid, 1 not valid, 2 bad usage or input, 3 the machine cannot do it.");
}

static void print_option_help(const Option *option, Scope scope) {
  printf("  --%s %s", option->name, option->form ? option->form : "");
  for (int i = 0; option->choices && option->choices[i]; i++)
    printf("%s%s", i ? "|" : "", option->choices[i]);
  fputs(option->count == LIST ? "[,...]" : option->count == REPEATED ? " ..." : "", stdout);
  if (option->fallback)
    printf("  (default %s)", option->fallback);
  fputs(option->required ? "  (required)\n      " : "\n      ", stdout);
  for (int kind = 0; (option->scope & scope) != scope && problem_names[kind]; kind++)
    if (option->scope & 1U << kind)
      printf("[%s] ", problem_names[kind]);
  puts(option->help);
}

static void print_command_help(const Command *command) {
  printf("Usage: minibem %s %s\n%s\n\n", command->name, command->operands, command->help);
  for (const Option *option = option_table; option->name; option++)
    if (option->scope & command->scope)
      print_option_help(option, command->scope);
  if (command->parallel)
    puts("\nA case file holds the same options as 'name = value' lines, and the command line\n"
         "overrides it. An option followed by ... may be repeated.");
}

static const Command *find_command(const char *name) {
  for (const Command *command = commands; command->name; command++)
    if (!strcmp(command->name, name))
      return command;
  return NULL;
}

static bool has_flag(char **arguments, const char *flag) {
  while (*arguments && strcmp(*arguments, flag) != 0)
    arguments++;
  return *arguments;
}

static Status run_command(const Command *command, int count, char **arguments) {
  Options options;
  Status status = options_read(&options, command, count, arguments);
  if (!status && is_root_rank())
    status = check_output_paths(&options, arguments);
  status = synchronize_world(status);
  if (!status && (command->parallel || is_root_rank()))
    status = command->run(&options);
  options_free(&options);
  return status;
}

static Status run(int count, char **arguments) {
  const Command *command = count > 0 ? find_command(arguments[0]) : NULL;
  bool help = has_flag(arguments, "--help") || has_flag(arguments, "-h");
  bool version = has_flag(arguments, "--version");
  bool runs_command = command && !help && !version;
  bool needs_mpi = runs_command && command->needs_mpi;
  Status status = initialize_world(needs_mpi);
  if (status || (!needs_mpi && !is_root_rank()))
    return status;
  start_termination_monitor(is_root_rank());
  if (runs_command)
    return run_command(command, count - 1, arguments + 1);
  if (version)
    puts("minibem " MINIBEM_VERSION);
  else if (command)
    print_command_help(command);
  else if (help)
    print_program_help();
  else if (count > 0)
    return set_error(MINIBEM_BAD_INPUT, "unknown command '%s'; see 'minibem --help'", arguments[0]);
  else
    return set_error(MINIBEM_BAD_INPUT, "no command given; see 'minibem --help'");
  return MINIBEM_OK;
}

int main(int argc, char **argv) {
  /* Past a limit on file size, a write should fail as it does on a full disk. */
  signal(SIGXFSZ, SIG_IGN);
  /* The message leaves in one piece, so that a launcher cannot put other output inside it. */
  setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
  json_memory_watch();
  Status status = run(argc - 1, argv + 1);
  status = synchronize_world(status ? status : flush_standard_output());
  fflush(stdout);
  if (status && is_root_rank()) {
    fputs("minibem: ", stderr);
    print_escaped(stderr, minibem_message());
    fputc('\n', stderr);
  }
  finalize_world();
  return (int)status;
}
