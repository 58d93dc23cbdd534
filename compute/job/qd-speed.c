/* How fast each lane is at each kind of work: a rough model, corrected by measurements at the
 * nearest size. A benchmark leaves its corrections in the user's cache for later runs, under the
 * names of the device and its driver. */

#include "qd-job-private.h"

#include "qd-file.h"

#define GPU_LATENCY_MS 0.05
#define GPU_CORES 100 /* a GPU taken as so many CPU cores */
#define BUS_BYTES_PER_MS 20e6
#define N_SIZES 48 /* by powers of two of a work's cpu_ns */

/* Measured over modelled time at each size; 0 where there is no measurement. */
typedef struct
{
  double corrections[N_SIZES];
  double last[N_SIZES]; /* of the last run alone */
} Speed;

static GMutex lock;
static GHashTable *speeds;

static double
model_ms (const QdWork *work, const QdLane *lane, int threads)
{
  const double core_ms = MAX (work->cpu_ns, 1) * 1e-6;

  if (lane->device == NULL)
    return core_ms / threads;
  return GPU_LATENCY_MS + work->bus_bytes / BUS_BYTES_PER_MS
         + (qd_device_get_info (lane->device)->is_gpu ? core_ms / GPU_CORES : 3 * core_ms);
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

static char *
make_key (const QdWork *work, const QdLane *lane, int threads, gboolean is_shared)
{
  const QdDeviceInfo *info = lane->device != NULL ? qd_device_get_info (lane->device) : NULL;
  const char *how = is_shared ? "shared" : "alone";

  return g_strdelimit (info != NULL ? g_strdup_printf ("%s, %s, %s, %s %s", work->name, how,
                                                       info->name, info->backend, info->driver)
                                    : g_strdup_printf ("%s, %s, %s, %d", work->name, how,
                                                       qd_cpu_get_name (), threads),
                       "[]\n\r\t", ' ');
}

static int
get_size (const QdWork *work)
{
  return MIN (ilogb (MAX (work->cpu_ns, 1)), N_SIZES - 1);
}

/* 0 if there is none. */
static double
find_correction (const char *key, int size)
{
  const Speed *speed = g_hash_table_lookup (get_speeds (), key);

  for (int distance = 0; speed != NULL && distance < N_SIZES; distance++)
    for (int near = size + distance; near >= size - distance; near -= MAX (2 * distance, 1))
      if (near >= 0 && near < N_SIZES && speed->corrections[near] > 0)
        return speed->corrections[near];
  return 0;
}

double
qd_speed_predict_ms (const QdWork *work, const QdLane *lane, int threads, gboolean is_shared)
{
  g_autofree char *key = make_key (work, lane, threads, is_shared);
  QD_LOCK_SCOPE (&lock);
  double correction = find_correction (key, get_size (work));

  if (correction == 0 && is_shared)
    {
      g_autofree char *alone = make_key (work, lane, threads, FALSE);

      correction = find_correction (alone, get_size (work));
    }
  return model_ms (work, lane, threads) * (correction > 0 ? correction : 1);
}

void
qd_speed_learn (const QdWork *work,
                const QdLane *lane,
                int threads,
                gboolean is_shared,
                double whole_ms)
{
  const double measured = MAX (whole_ms, 1e-6) / model_ms (work, lane, threads);
  const int size = get_size (work);
  g_autofree char *key = make_key (work, lane, threads, is_shared);
  QD_LOCK_SCOPE (&lock);
  const double known = find_correction (key, size);
  Speed *speed = g_hash_table_lookup (speeds, key);
  double last;

  if (speed == NULL)
    g_hash_table_insert (speeds, g_steal_pointer (&key), speed = g_new0 (Speed, 1));
  last = speed->last[size];

  /* A first run pays for allocations and a disturbed one for its neighbours. Neither may put a lane
   * out of use for good, so good news counts at once and bad news slowly, when it comes twice. A
   * CPU that helps a device stays in use anyway, and is judged by the worse run: the device must
   * not wait.
   */
  if (is_shared && lane->device == NULL)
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
