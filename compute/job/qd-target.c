#include "qd-target.h"

#include "qd-cpu.h"
#include "qd-devices.h"
#include "qd-memory-cap.h"

#include <omp.h>

static const QdParamChoice backends[] = {
  [QD_BACKEND_AUTO] = { "auto", N_ ("Auto") },
  [QD_BACKEND_SCALAR] = { "scalar", N_ ("Scalar") },
  [QD_BACKEND_OPENMP] = { "openmp", N_ ("OpenMP") },
  [QD_BACKEND_OPENCL] = { "opencl", N_ ("OpenCL") },
  [QD_BACKEND_CUDA] = { "cuda", N_ ("CUDA") },
  [QD_BACKEND_HYBRID] = { "hybrid", N_ ("Hybrid") },
  { NULL },
};

static const QdParamSpec specs[] = {
  { "backend", N_ ("Backend"), N_ ("What computes"), QD_PARAM_CHOICE, offsetof (QdTarget, backend),
    "auto", .choices = backends },
  { "device", N_ ("Device"), N_ ("Which of the backend’s devices, as “devices” numbers them"),
    QD_PARAM_INT, offsetof (QdTarget, device), NULL, "N", 0, 255 },
  { "threads", N_ ("Threads"), N_ ("CPU threads (one for each core)"), QD_PARAM_INT,
    offsetof (QdTarget, threads), NULL, "N", 1, 1024 },
};

const QdParamTable qd_target_params = QD_PARAM_TABLE (QdTarget, specs);

const char *
qd_backend_get_name (QdBackend backend)
{
  return backends[backend].name;
}

const char *
qd_backend_get_label (QdBackend backend)
{
  return _ (backends[backend].label);
}

QdBackend
qd_backend_from_name (const char *name)
{
  for (QdBackend backend = 0; backend < QD_N_BACKENDS; backend++)
    if (g_str_equal (backends[backend].name, name))
      return backend;
  g_return_val_if_reached (QD_BACKEND_AUTO);
}

int
qd_target_get_threads (const QdTarget *target)
{
  if (target->backend == QD_BACKEND_SCALAR)
    return 1;
  return target->threads > 0 ? qd_memory_cap_get_team (target->threads) : omp_get_max_threads ();
}

static gpointer
read_cpu_name (gpointer unused)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("^model name\\s*:\\s*(.*\\S)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *text = NULL;

  if (g_file_get_contents ("/proc/cpuinfo", &text, NULL, NULL)
      && g_regex_match (regex, text, 0, &match))
    return g_match_info_fetch (match, 1);
  return g_strdup ("CPU");
}

char *
qd_target_describe_cpu (const QdTarget *target)
{
  static GOnce once = G_ONCE_INIT;
  const char *name = g_once (&once, read_cpu_name, NULL);
  const int threads = qd_target_get_threads (target);

  if (target->backend == QD_BACKEND_SCALAR)
    return g_strdup_printf (_ ("%s, 1 thread, plain C"), name);
  return g_strdup_printf (qd_ngettext ("%s, %d thread, %s", "%s, %d threads, %s", threads), name,
                          threads, qd_cpu_level_name (qd_cpu_best_level ()));
}

static void
clear_status (gpointer data)
{
  QdTargetStatus *status = data;

  g_free (status->name);
  g_free (status->problem);
}

GArray *
qd_targets_survey (void)
{
  g_autoptr (GPtrArray) devices = qd_devices_list (NULL);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (QdTargetStatus));

  g_array_set_clear_func (list, clear_status);
  for (QdBackend backend = QD_BACKEND_SCALAR; backend <= QD_BACKEND_OPENMP; backend++)
    {
      const QdTargetStatus status = { QD_TARGET (backend),
                                      qd_target_describe_cpu (&QD_TARGET (backend)) };

      g_array_append_val (list, status);
    }

  for (guint i = 0; i < devices->len; i++)
    {
      const QdDeviceInfo *info = qd_device_get_info (devices->pdata[i]);
      QdTargetStatus status = { { qd_backend_from_name (info->backend), info->index,
                                  QD_PARAM_UNSET },
                                g_strdup (qd_device_get_label (devices->pdata[i])) };
      g_autoptr (GError) error = NULL;

      if (!qd_device_prepare (devices->pdata[i], NULL, &error))
        status.problem = g_strdup (error->message);
      g_array_append_val (list, status);
    }
  return list;
}
