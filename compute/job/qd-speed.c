/* How fast each lane is at each kind of work: a rough model, corrected by measurements at the
 * nearest size. A benchmark leaves its corrections in the user's cache for later runs, under the
 * names of the device and its driver. */

#include "qd-job-private.h"

#include "qd-file.h"

#define GPU_LATENCY_MS 0.05
#define GPU_CORES 100 /* a GPU taken as so many CPU cores */
#define BUS_BYTES_PER_MS 20e6
#define ALONE_OVER_SHARED 0.6
#define N_SIZES 48 /* by powers of two of a work's cpu_ns */

/* Measured over modelled time at each size; 0 where there is no measurement. */
typedef struct
{
  double corrections[N_SIZES];
  double last[N_SIZES]; /* of the last run alone */
} Speed;

typedef struct
{
  char text[256];
} Key;

static GMutex lock;
static GHashTable *speeds;

static double
model_ms (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind)
{
  const double core_ms = MAX (work->cpu_ns, 1) * 1e-6;
  const double cpu_ms = core_ms / qd_target_get_threads (&job->target);
  double device_ms;

  if (lane == 0)
    return cpu_ms;
  device_ms =
      GPU_LATENCY_MS + work->bus_bytes / BUS_BYTES_PER_MS
      + (qd_device_get_info (job->lanes[lane].device)->is_gpu ? core_ms / GPU_CORES : 3 * core_ms);
  return kind == QD_SPEED_TOGETHER ? 1 / (1 / cpu_ms + 1 / device_ms) : device_ms;
}

static char *
get_cache_path (void)
{
  return g_build_filename (g_get_user_cache_dir (), "quadrant", "speeds-" QD_VERSION ".ini", NULL);
}

static GHashTable *
get_speeds (void)
{
  g_autoptr (GKeyFile) file = NULL;
  g_autofree char *path = NULL;
  g_auto (GStrv) keys = NULL;

  if (speeds != NULL)
    return speeds;

  speeds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  file = g_key_file_new ();
  path = get_cache_path ();
  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  keys = g_key_file_get_groups (file, NULL);
  for (guint i = 0; keys[i] != NULL; i++)
    {
      Speed *speed = g_new0 (Speed, 1);
      gsize n = 0;
      g_autofree double *saved =
          g_key_file_get_double_list (file, keys[i], "corrections", &n, NULL);

      for (gsize size = 0; size < MIN (n, N_SIZES); size++)
        speed->corrections[size] = speed->last[size] =
            saved[size] > 1e-6 && saved[size] < 1e6 ? saved[size] : 0;
      g_hash_table_insert (speeds, g_strdup (keys[i]), speed);
    }
  return speeds;
}

static Key
make_key (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind)
{
  static const char *const kinds[] = { "alone", "shared", "together" };
  const QdDeviceInfo *info = lane > 0 ? qd_device_get_info (job->lanes[lane].device) : NULL;
  const int threads = qd_target_get_threads (&job->target);
  Key key;

  if (info == NULL)
    g_snprintf (key.text, sizeof key.text, "%s, %s, %s, %d", work->name, kinds[kind],
                qd_cpu_get_name (), threads);
  else
    g_snprintf (key.text, sizeof key.text, "%s, %s, %s, %s %s, %d", work->name, kinds[kind],
                info->name, info->backend, info->driver, kind == QD_SPEED_ALONE ? 0 : threads);
  g_strdelimit (key.text, "[]\n\r\t", ' ');
  return key;
}

static int
get_size (const QdWork *work)
{
  return MIN (ilogb (MAX (work->cpu_ns, 1)), N_SIZES - 1);
}

/* 0 if there is none. Whether sharing pays is not known from a very different size. */
static double
find_correction (const Key key, int size, QdSpeedKind kind)
{
  const Speed *speed = g_hash_table_lookup (get_speeds (), key.text);
  const int farthest = kind == QD_SPEED_TOGETHER ? 1 : N_SIZES;

  for (int distance = 0; speed != NULL && distance <= farthest; distance++)
    for (int near = size + distance; near >= size - distance; near -= MAX (2 * distance, 1))
      if (near >= 0 && near < N_SIZES && speed->corrections[near] > 0)
        return speed->corrections[near];
  return 0;
}

double
qd_speed_predict_ms (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind)
{
  QD_LOCK_SCOPE (&lock);
  double correction = find_correction (make_key (job, work, lane, kind), get_size (work), kind);

  if (correction == 0 && kind != QD_SPEED_TOGETHER)
    {
      const QdSpeedKind other = kind == QD_SPEED_ALONE ? QD_SPEED_SHARED : QD_SPEED_ALONE;

      correction = find_correction (make_key (job, work, lane, other), get_size (work), other);
      /* A lane may do much better alone, and is given the chance to. */
      if (correction == 0)
        correction = 1;
      else if (kind == QD_SPEED_ALONE)
        correction *= ALONE_OVER_SHARED;
    }
  return model_ms (job, work, lane, kind) * correction;
}

static Speed *
get_speed (const Key key)
{
  Speed *speed = g_hash_table_lookup (get_speeds (), key.text);

  if (speed == NULL)
    g_hash_table_insert (speeds, g_strdup (key.text), speed = g_new0 (Speed, 1));
  return speed;
}

void
qd_speed_set (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind, double whole_ms)
{
  QD_LOCK_SCOPE (&lock);
  Speed *speed = get_speed (make_key (job, work, lane, kind));

  speed->corrections[get_size (work)] = speed->last[get_size (work)] =
      whole_ms / model_ms (job, work, lane, kind);
}

void
qd_speed_learn (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind, double whole_ms)
{
  const double measured = MAX (whole_ms, 1e-6) / model_ms (job, work, lane, kind);
  const int size = get_size (work);
  const Key key = make_key (job, work, lane, kind);
  QD_LOCK_SCOPE (&lock);
  const double known = find_correction (key, size, kind);
  Speed *speed = get_speed (key);
  const double last = speed->last[size];

  /* A first run pays for allocations and a disturbed one for its neighbours. Neither may put a lane
   * out of use for good, so good news counts at once and bad news slowly, when it comes twice. A
   * CPU that helps a device is judged by the worse run: the device must not wait. */
  if (kind == QD_SPEED_SHARED && lane == 0)
    speed->corrections[size] = MAX (measured, last);
  else
    speed->corrections[size] =
        MIN (MIN (measured, last > 0 ? last : measured), known > 0 ? 2 * known : 1);
  speed->last[size] = measured;
}

void
qd_speeds_save (void)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *path = get_cache_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  QD_LOCK_SCOPE (&lock);
  GHashTableIter iterator;
  gpointer key, speed;

  g_hash_table_iter_init (&iterator, get_speeds ());
  while (g_hash_table_iter_next (&iterator, &key, &speed))
    g_key_file_set_double_list (file, key, "corrections", ((Speed *) speed)->corrections, N_SIZES);
  if (qd_file_make_folder (folder, NULL))
    g_key_file_save_to_file (file, path, NULL);
}
