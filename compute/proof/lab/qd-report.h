/* Benchmark results with the machine that gave them: what `bench` saves and the Speed Lab shows. */

#pragma once

#include "qd-json.h"
#include "qd-subjects.h"

#define QD_REPORT_FORMAT "quadrant-benchmark"
#define QD_REPORT_VERSION 1

typedef struct
{
  QdBackend backend;
  char *name;
  char *problem; /* why it is unavailable, or NULL */
} QdReportDevice;

typedef struct
{
  char *cpu;
  char *date;        /* YYYY-MM-DD */
  GArray *devices;   /* QdReportDevice */
  GArray *rows;      /* QdBenchRow, the ceilings' among them */
  gboolean is_saved; /* it was read from a file, and need not be this machine's */
} QdReport;

/* An empty one, of this machine and today or of any other. @targets is from qd_targets_survey (),
 * or NULL until that is known. */
QdReport *qd_report_new (GArray *targets);
QdReport *qd_report_new_for (const char *cpu, const char *date);
QdReport *qd_report_copy (const QdReport *report);
void qd_report_free (QdReport *report);

void
qd_report_add_device (QdReport *report, QdBackend backend, const char *name, const char *problem);

/* Keeps a copy, in place of any earlier row of the same case, backend and threads. */
void qd_report_add (QdReport *report, const QdBenchRow *row);

/* The rows of a workload's cases that match @pattern, which may be NULL for none. */
GPtrArray *qd_report_select (const QdReport *report, const char *workload, const char *pattern);

/* With @threads 0, the row with the most. NULL if there is none. */
const QdBenchRow *qd_report_find (const QdReport *report,
                                  const char *workload,
                                  const char *name,
                                  QdBackend backend,
                                  int threads);

/* "AMD EPYC, 2 threads, AVX2 · NVIDIA H200" */
char *qd_report_describe_machine (const QdReport *report);

/* Runs @proof's cases as @options say. The subjects' ladders get every rung and a timeline, and
 * are timed once more from pageable memory. */
gboolean
qd_report_measure (const QdProof *proof, const QdBenchOptions *options, QdJob *job, GError **error);

/* Adds the members of a report to an open object. A file gets the timelines too. */
void qd_report_add_to_json (const QdReport *report, QdJson *json, gboolean is_for_file);
QdReport *qd_report_read (const char *path, GError **error);
gboolean qd_report_write (const QdReport *report, const char *path, GError **error);

/* Other formats, which cannot be read back. A trace has the timelines of @subject's ladder. */
gboolean qd_report_write_table (const QdReport *report, const char *path, GError **error);
gboolean qd_report_write_trace (const QdReport *report,
                                const QdSubject *subject,
                                const char *path,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdReport, qd_report_free)
