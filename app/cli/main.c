#include "qd-cli.h"
#include "qd-init.h"

#include "qd-cli-console.h"

/* Each workload's file exports its commands, ending with NULL. */
#define DECLARE(name) extern const QdCommand *const qd_##name##_commands[];
#define ROW(name) qd_##name##_commands,

QD_FOR_EACH_WORKLOAD (DECLARE)

extern const QdCommand qd_schedule_command, qd_example_command, qd_devices_command,
    qd_selftest_command, qd_bench_command;

static const QdCommand *const general_commands[] = { &qd_schedule_command, &qd_example_command,
                                                     &qd_devices_command,  &qd_selftest_command,
                                                     &qd_bench_command,    NULL };

static GPtrArray *
list_commands (void)
{
  const QdCommand *const *const groups[] = { QD_FOR_EACH_WORKLOAD (ROW) general_commands };
  GPtrArray *commands = g_ptr_array_new ();

  for (guint group = 0; group < G_N_ELEMENTS (groups); group++)
    for (guint i = 0; groups[group][i] != NULL; i++)
      g_ptr_array_add (commands, (gpointer) groups[group][i]);
  return commands;
}

static char *
describe_commands (GPtrArray *commands)
{
  GString *text = g_string_new (_ ("Usage:\n  quadrant-cli COMMAND [OPTION…]\n\nCommands:\n"));

  for (guint i = 0; i < commands->len; i++)
    {
      const QdCommand *command = commands->pdata[i];

      g_string_append_printf (text, "  %-14s  %s\n", command->name, _ (command->summary));
    }
  g_string_append (
      text,
      _ ("\n“quadrant-cli COMMAND --help” lists a command’s options and gives an example.\n"));
  return g_string_free (text, FALSE);
}

/* Until main () a process only loads its libraries, on one thread, so its CPU time is its age. */
static double
find_process_start_ms (void)
{
  return qd_now_ms () - 1000.0 * clock () / CLOCKS_PER_SEC;
}

int
main (int argc, char **argv)
{
  const double start_ms = find_process_start_ms ();
  g_autoptr (GPtrArray) commands = list_commands ();
  g_autofree char *help = NULL;
  const gboolean asks_help = argc > 1 && g_str_equal (argv[1], "help");
  const char *first = argc > 1 + asks_help ? argv[1 + asks_help] : asks_help ? "--help" : "";

  g_set_prgname ("quadrant-cli");
  qd_console_init ();
  qd_init ();

  for (guint i = 0; i < commands->len; i++)
    if (g_str_equal (first, ((const QdCommand *) commands->pdata[i])->name))
      return qd_command_main (commands->pdata[i],
                              asks_help ? (char *[]){ argv[2], (char *) "--help", NULL } : argv + 1,
                              start_ms);

  if (g_str_equal (first, "--version"))
    {
      g_print ("quadrant-cli %s\n", QD_VERSION);
      return EXIT_SUCCESS;
    }

  help = describe_commands (commands);
  if (g_str_equal (first, "--help") || g_str_equal (first, "-h"))
    {
      g_print ("%s", help);
      return EXIT_SUCCESS;
    }

  if (*first == '-')
    g_printerr (_ ("quadrant-cli: The command goes before “%s”.\n\n"), first);
  else if (argc > 1)
    g_printerr (_ ("quadrant-cli: “%s” is not a command.\n\n"), first);
  g_printerr ("%s", help);
  return QD_EXIT_USAGE;
}
