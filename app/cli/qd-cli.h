/* The frame that every command runs in: options, the job, warnings, timing and output. */

#pragma once

#include "qd-fonts.h"
#include "qd-json.h"
#include "qd-workloads.h"

#define QD_EXIT_USAGE 2

/* The output_formats of a command with no result but its report, which the frame then saves. */
#define QD_REPORT_ALONE ".json"

typedef struct _QdCommand QdCommand;

typedef struct
{
  QdTarget target;
  int repeat;
  gboolean json;
  char *output;
} QdCommonOptions;

/* One run of a command. */
typedef struct
{
  const QdCommand *command;
  const QdCommonOptions *common;
  gpointer params; /* of the command's table, or of its workload's */
  GStrv arguments;
  GHashTable *given;   /* the names of the options on the command line */
  GHashTable *claimed; /* the canonical names of its outputs */
  QdJob *job;
  QdFonts *fonts;  /* while they are being loaded for a figure */
  double start_ms; /* of the process, on the clock of qd_now_ms () */
  QdTiming timing;
  QdJson *json;             /* an open object: printed with --json */
  GString *text;            /* printed without it */
  gboolean has_run;         /* its workload, at least once */
  gboolean has_failed;      /* print the report, but exit with 1 */
  gboolean has_opened_json; /* it has printed the brace and some members itself */
} QdCall;

struct _QdCommand
{
  const char *name;
  const char *usage; /* the arguments */
  const char *summary;
  const char *example;
  guint min_arguments, max_arguments;

  /* A workload's command needs only these two. The frame loads the arguments, runs, writes -o and
   * then asks for the report. */
  const QdWorkload *workload;
  void (*report) (QdCall *call, gconstpointer result);

  /* Any other command brings its own options, if it has any, and does its own work. */
  const QdParamTable *params;
  gboolean (*run) (QdCall *call, GError **error);
  const char *output_formats; /* of its -o; NULL for a folder */

  const char *stream_format; /* what `-o -` means; NULL for ".csv" */
};

/* Loads, runs and writes as the frame does, for a run function that adds to that. Returns the
 * result. */
gpointer qd_call_run_workload (QdCall *call, GError **error);

/* Its three steps. The first returns the source, and the last writes -o if that is given. */
gpointer qd_call_load (QdCall *call, GError **error);
gpointer qd_call_run_source (QdCall *call, gpointer source, GError **error);
gboolean qd_call_write (QdCall *call, gpointer result, GError **error);

/* For a command that makes the source itself: what comes before that, and what comes after. The
 * second takes over @source, which is NULL after an error, and returns the result. */
gboolean qd_call_set_up (QdCall *call, GError **error);
gpointer qd_call_use_source (QdCall *call, gpointer source, GError **error);

/* Adds one more run to the call's timing, which is that of @n runs so far. */
void qd_call_add_timing (QdCall *call, const QdTiming *one, guint n);

/* Fails unless -o, if it is given, has one of the command's formats and is no argument of the call.
 */
gboolean qd_call_check_output (QdCall *call, GError **error);

/* Before the work: fails if @path cannot be written, or another output of the call goes there. If
 * that is standard output, the report goes to standard error. @path may be NULL. */
gboolean qd_call_claim (QdCall *call, const char *path, GError **error);

/* Warns that @option, if it was given, does nothing without @needed. */
void qd_call_warn_idle (QdCall *call, const char *option, const char *needed);

/* The same for the options of the map, which flow and drift share. */
void qd_call_check_flow_view (QdCall *call);

/* Fails if a backend was asked for by name and is not available. */
gboolean qd_call_check_backend (QdCall *call, GError **error);

/* For a command whose arguments name workloads, and where none means all. */
gboolean qd_call_check_workload_names (QdCall *call, gboolean is_for_bench, GError **error);
gboolean qd_call_names_workload (QdCall *call, const char *name);

/* Adds a line to the text report. */
void qd_call_print (QdCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Parses @argv, which starts with the command's name, runs the command and returns the exit status.
 */
int qd_command_main (const QdCommand *command, char **argv, double start_ms);
