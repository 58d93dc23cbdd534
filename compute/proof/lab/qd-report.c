#include "qd-report.h"

static void
device_clear (gpointer data)
{
  QdReportDevice *device = data;

  g_free (device->name);
  g_free (device->problem);
}

void
qd_report_add_device (QdReport *report, QdBackend backend, const char *name, const char *problem)
{
  const QdReportDevice device = { backend, g_strdup (name), g_strdup (problem) };

  g_array_append_val (report->devices, device);
}

QdReport *
qd_report_new_for (const char *cpu, const char *date)
{
  QdReport *report = g_new (QdReport, 1);

  *report = (QdReport){ g_strdup (cpu), g_strdup (date),
                        g_array_new (FALSE, FALSE, sizeof (QdReportDevice)),
                        g_array_new (FALSE, FALSE, sizeof (QdBenchRow)) };
  g_array_set_clear_func (report->devices, device_clear);
  g_array_set_clear_func (report->rows, (GDestroyNotify) qd_bench_row_clear);
  return report;
}

QdReport *
qd_report_new (GArray *targets)
{
  QD_PLAIN_LOCALE_SCOPE;
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *cpu = qd_target_describe_cpu (&QD_TARGET (QD_BACKEND_OPENMP));
  g_autofree char *date = g_date_time_format (now, "%F");
  QdReport *report = qd_report_new_for (cpu, date);

  for (guint i = 0; targets != NULL && i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);

      if (status->target.backend == QD_BACKEND_OPENCL || status->target.backend == QD_BACKEND_CUDA)
        qd_report_add_device (report, status->target.backend, status->name, status->problem);
    }
  return report;
}

QdReport *
qd_report_copy (const QdReport *report)
{
  QdReport *copy = qd_report_new_for (report->cpu, report->date);

  copy->is_saved = report->is_saved;
  for (guint i = 0; i < report->devices->len; i++)
    {
      const QdReportDevice *device = &g_array_index (report->devices, QdReportDevice, i);

      qd_report_add_device (copy, device->backend, device->name, device->problem);
    }
  for (guint i = 0; i < report->rows->len; i++)
    qd_report_add (copy, &g_array_index (report->rows, QdBenchRow, i));
  return copy;
}

void
qd_report_free (QdReport *report)
{
  g_free (report->cpu);
  g_free (report->date);
  g_array_unref (report->devices);
  g_array_unref (report->rows);
  g_free (report);
}

const QdBenchRow *
qd_report_find (const QdReport *report,
                const char *workload,
                const char *name,
                QdBackend backend,
                int threads)
{
  const QdBenchRow *found = NULL;

  for (guint i = 0; i < report->rows->len; i++)
    {
      const QdBenchRow *row = &g_array_index (report->rows, QdBenchRow, i);

      if (row->backend == backend
          && (threads > 0 ? row->threads == threads
                          : found == NULL || row->threads > found->threads)
          && g_strcmp0 (row->name, name) == 0 && g_str_equal (row->workload, workload))
        found = row;
    }
  return found;
}

void
qd_report_add (QdReport *report, const QdBenchRow *row)
{
  QdBenchRow *old =
      (QdBenchRow *) qd_report_find (report, row->workload, row->name, row->backend, row->threads);
  const QdBenchRow copy = qd_bench_row_copy (row);

  if (old == NULL)
    g_array_append_val (report->rows, copy);
  else
    {
      qd_bench_row_clear (old);
      *old = copy;
    }
}

GPtrArray *
qd_report_select (const QdReport *report, const char *workload, const char *pattern)
{
  GPtrArray *rows = g_ptr_array_new ();

  for (guint i = 0; i < report->rows->len && pattern != NULL; i++)
    {
      QdBenchRow *row = &g_array_index (report->rows, QdBenchRow, i);

      if (g_str_equal (row->workload, workload) && qd_bench_name_matches (pattern, row->name))
        g_ptr_array_add (rows, row);
    }
  return rows;
}

char *
qd_report_describe_machine (const QdReport *report)
{
  GString *text = g_string_new (report->cpu);

  for (guint i = 0; i < report->devices->len; i++)
    {
      const QdReportDevice *device = &g_array_index (report->devices, QdReportDevice, i);

      /* Each backend's first device is the one that runs. */
      if (device->problem == NULL && (i == 0 || device[-1].backend != device->backend)
          && strstr (text->str, device->name) == NULL)
        g_string_append_printf (text, "  ·  %s", device->name);
    }
  return g_string_free (text, FALSE);
}

static void
add_rungs_and_timeline (const char *workload, const char *name, QdBenchCase *test)
{
  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    if (g_str_equal (subject->workload, workload) && g_strcmp0 (subject->ladder, name) == 0)
      {
        test->rungs = QD_RUNGS_USUAL | QD_RUNG_SOME_THREADS;
        test->is_traced = TRUE;
      }
}

static void
use_devices_only (const char *workload, const char *name, QdBenchCase *test)
{
  test->rungs = QD_RUNG_DEVICES;
}

gboolean
qd_report_measure (const QdProof *proof, const QdBenchOptions *options, QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) gpus = NULL;
  QdBenchOptions detailed = *options, pageable = *options;

  detailed.adjust = add_rungs_and_timeline;
  if (!qd_bench_run (proof, &detailed, job, error))
    return FALSE;

  gpus = options->only.backend == QD_BACKEND_AUTO ? qd_devices_list_gpus () : NULL;
  pageable.adjust = use_devices_only;
  pageable.is_pageable = TRUE;
  for (const QdSubject *subject = qd_subjects;
       subject->name != NULL && gpus != NULL && gpus->len > 0; subject++)
    if (subject->ladder != NULL && g_str_equal (subject->workload, proof->name))
      {
        g_autofree char *name = g_strconcat (subject->ladder, QD_PAGEABLE_SUFFIX, NULL);

        pageable.pattern = subject->ladder;
        if (qd_bench_name_matches (options->pattern, name)
            && !qd_bench_run (proof, &pageable, job, error))
          return FALSE;
      }
  return TRUE;
}
