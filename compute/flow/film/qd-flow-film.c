#include "qd-flow-film.h"

#include "qd-file.h"
#include "qd-flow-frame-folder.h"
#include "qd-flow-shade.h"
#include "qd-flow-video.h"
#include "qd-memory-cap.h"

/* A video of one time step shows the texture flowing for this many turns, and loops without a jump.
 */
#define LOOP_TURNS 4

/* A lane is measured on ever larger pictures, from this many pixels × steps, until one takes this
 * long. */
#define FIRST_PROBE_WORK 2e6
#define PROBE_MS 15

/* The picture, and two planes or the figure. */
#define BYTES_PER_PIXEL (3 * sizeof (guint32))

/* Each core has a worker or two, a writer, and the threads in which that looks up its fonts. */
#define THREADS_PER_CORE (3 + QD_PAINT_FONT_THREADS)

/* Each figure asks for room for its font threads, beside those of the figures before it. */
#define SPARE_THREADS QD_PAINT_FONT_THREADS

/* Fonts, their caches, and the thread that lists them. */
#define LETTERING_BYTES ((gsize) 8 << 20)

/* A batch holds fewer frames than it could use, rather than take more. */
#define MOST_BATCH_BYTES ((gsize) 1 << 30)

typedef struct
{
  QdFlowSeries *series;
  QdFlowParams params;
  const char *path;
  QdRange numbers; /* of all the frames */
  QdFlowFolder *folder;
  QdFlowVideo *video;
  QdFlowFilm *film; /* its counts are atomic while the batch runs */
  QdJob *job;
} Shoot;

typedef struct
{
  guint number;
  QdFlowResult *result;
  cairo_surface_t *figure; /* for a video */
} Frame;

static void
shoot_clear (Shoot *shoot)
{
  g_clear_pointer (&shoot->folder, qd_flow_folder_free);
  g_clear_pointer (&shoot->video, qd_flow_video_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Shoot, shoot_clear)

static void
frame_free (gpointer data)
{
  Frame *frame = data;

  qd_flow_result_unref (frame->result);
  g_clear_pointer (&frame->figure, cairo_surface_destroy);
  g_free (frame);
}

void
qd_flow_film_clear (QdFlowFilm *film)
{
  g_clear_pointer (&film->pending, g_array_unref);
  g_clear_pointer (&film->first, qd_flow_result_unref);
}

static gsize
count_bytes (const QdFlowField *field, const QdFlowView *view)
{
  return BYTES_PER_PIXEL * view->size.width * view->size.height
         + sizeof (QdFlowNode) * field->map.columns * field->map.rows;
}

static gboolean
time_picture (const QdFlowField *field,
              const QdFlowView *view,
              QdJob *job,
              QdTiming *timing,
              GError **error)
{
  qd_automemory guint32 *picture = NULL;

  qd_job_begin (job);
  picture = qd_flow_convolve (field, view, job, error);
  qd_job_end (job, timing);
  return picture != NULL;
}

gboolean
qd_flow_measure_lane (const QdFlowField *field,
                      const QdFlowView *view,
                      QdJob *job,
                      double *seconds,
                      GError **error)
{
  const double pixels = (double) view->size.width * view->size.height;
  QdDevice *device = qd_job_get_device (job, 0);
  QdFlowView probe = *view;
  QdTiming cold, warm;
  double upload_ms = 0;

  *seconds = INFINITY;
  if (device != NULL && count_bytes (field, view) > qd_device_get_info (device)->memory_bytes)
    return TRUE;

  for (int halvings = MAX (ceil (log2 (pixels * view->steps / FIRST_PROBE_WORK) / 2), 0);
       halvings >= 0; halvings--)
    {
      probe.size =
          (QdSize){ MAX (view->size.width >> halvings, 1), MAX (view->size.height >> halvings, 1) };
      if (!time_picture (field, &probe, job, &cold, error)
          || !time_picture (field, &probe, job, &warm, error))
        return FALSE;

      /* The field goes up once, whatever the picture's size. */
      upload_ms = MAX (upload_ms, cold.upload_ms);
      *seconds =
          (upload_ms
           + MIN (cold.total_ms, warm.total_ms) * pixels / probe.size.width / probe.size.height)
          / 1000;
      if (warm.total_ms > PROBE_MS)
        break;
    }
  return TRUE;
}

static gboolean
measure (gpointer data, QdJob *job, double *seconds, GError **error)
{
  const QdFlowResult *first = ((const Shoot *) data)->film->first;

  return qd_flow_measure_lane (first->slice->field, &first->view, job, seconds, error);
}

/* Leaves @result NULL for a damaged step. */
static gboolean
read_number (Shoot *shoot, guint number, QdJob *job, QdFlowResult **result, GError **error)
{
  const guint substeps = shoot->params.substeps;
  g_autoptr (GError) problem = NULL;

  *result = qd_flow_read_frame (shoot->series, &shoot->params, number / substeps,
                                (double) (number % substeps) / substeps, job, &problem);
  return *result != NULL || qd_flow_skip_damage (job, problem, error);
}

static gboolean
is_finished (Shoot *shoot, guint number)
{
  if (shoot->folder == NULL || !qd_flow_folder_has_frame (shoot->folder, number))
    return FALSE;

  g_atomic_int_inc (&shoot->film->n_resumed);
  return TRUE;
}

/* Another machine may have done the frame by now. */
static gboolean
read_frame (gpointer data, guint task, QdJob *job, gpointer *item, GError **error)
{
  Shoot *shoot = data;
  Frame frame = { g_array_index (shoot->film->pending, guint, task) };

  qd_memory_cap_limit_team ();
  if (is_finished (shoot, frame.number))
    return TRUE;
  if (!read_number (shoot, frame.number, job, &frame.result, error))
    return FALSE;

  if (frame.result != NULL)
    *item = g_memdup2 (&frame, sizeof frame);
  else if (frame.number % shoot->params.substeps == 0)
    g_atomic_int_inc (&shoot->film->n_skipped);
  return TRUE;
}

static gboolean
convolve_frame (gpointer data, gpointer item, QdJob *job, GError **error)
{
  QdFlowResult *result = ((Frame *) item)->result;

  result->picture = qd_flow_convolve (result->slice->field, &result->view, job, error);
  return result->picture != NULL;
}

static gboolean
save_frame (gpointer data, gpointer item, GError **error)
{
  Shoot *shoot = data;
  const Frame *frame = item;
  g_autofree char *path =
      shoot->path != NULL ? qd_flow_name_frame (shoot->path, frame->number) : NULL;

  qd_memory_cap_limit_team ();
  if (path != NULL
      && !(qd_file_check_not_input (path, (const char *const *) shoot->series->paths, error)
           && qd_flow_save_picture (frame->result, &shoot->params, path, error)
           && qd_flow_folder_restore_access (shoot->folder, path, error)))
    return FALSE;

  g_atomic_int_inc (&shoot->film->n_frames);
  return TRUE;
}

static double
count_frames_to_a_turn (const Shoot *shoot)
{
  return shoot->params.frame_rate / QD_FLOW_TURNS_PER_SECOND;
}

static gboolean
draw_frame (gpointer data, gpointer item, GError **error)
{
  const Shoot *shoot = data;
  Frame *frame = item;

  qd_memory_cap_limit_team ();
  frame->figure = qd_flow_draw_frame (
      frame->result, &shoot->params,
      (frame->number - shoot->numbers.first) / count_frames_to_a_turn (shoot), error);
  return frame->figure != NULL;
}

static gboolean
append_frame (gpointer data, gpointer item, GError **error)
{
  Shoot *shoot = data;

  shoot->film->n_frames++;
  return qd_flow_video_add (shoot->video, ((Frame *) item)->figure, error);
}

static gboolean
append_loop (gpointer data, gpointer item, GError **error)
{
  Shoot *shoot = data;
  const int n = lround (LOOP_TURNS * count_frames_to_a_turn (shoot));

  for (int i = 0; i < n; i++)
    {
      g_autoptr (QdSurface) figure =
          qd_job_check_cancelled (shoot->job, error)
              ? NULL
              : qd_flow_draw_frame (((Frame *) item)->result, &shoot->params,
                                    (double) LOOP_TURNS * i / n, error);

      if (figure == NULL || !append_frame (shoot, &(Frame){ .figure = figure }, error))
        return FALSE;
    }
  return TRUE;
}

/* Adds "N", "A:B" or, to count down from A - 1 to B, the same with the greater first. Frames that
 * were named before are passed over. */
static gboolean
add_numbers (Shoot *shoot, const char *text, gboolean *is_named)
{
  g_auto (GStrv) ends = g_strsplit (text, ":", 2);
  const guint64 low = shoot->numbers.first, high = low + shoot->numbers.count;
  guint64 from, to;

  if (ends[0] == NULL
      || !g_ascii_string_to_unsigned (ends[0], 10, low, high - (ends[1] == NULL), &from, NULL))
    return FALSE;
  to = from + 1;
  if (ends[1] != NULL && !g_ascii_string_to_unsigned (ends[1], 10, low, high, &to, NULL))
    return FALSE;

  while (from != to)
    {
      const guint number = from < to ? from++ : --from;

      if (!is_named[number - low] && !is_finished (shoot, number))
        g_array_append_val (shoot->film->pending, number);
      is_named[number - low] = TRUE;
    }
  return TRUE;
}

static gboolean
list_pending (Shoot *shoot, GError **error)
{
  g_autofree char *all = g_strdup_printf ("%zu:%zu", shoot->numbers.first,
                                          shoot->numbers.first + shoot->numbers.count);
  g_auto (GStrv) items =
      g_strsplit (shoot->params.frames != NULL ? shoot->params.frames : all, ",", -1);
  g_autofree gboolean *is_named = g_new0 (gboolean, shoot->numbers.count);

  shoot->film->pending = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; items[i] != NULL; i++)
    if (!add_numbers (shoot, items[i], is_named))
      return qd_fail (error, QD_ERROR_USAGE, _ ("The frames “%s” are not N or A:B within %s."),
                      items[i], all);
  return TRUE;
}

static gboolean
read_first (Shoot *shoot, GError **error)
{
  for (gsize i = 0; i < shoot->numbers.count && shoot->film->first == NULL;
       i += shoot->params.substeps)
    if (!read_number (shoot, shoot->numbers.first + i, shoot->job, &shoot->film->first, error))
      return FALSE;
  return shoot->film->first != NULL
         || qd_fail (error, QD_ERROR_INPUT, _ ("None of the time steps can be read."));
}

static gboolean
open_output (Shoot *shoot, GError **error)
{
  const char *path = shoot->path;

  if (!qd_flow_is_video (path))
    return path == NULL
           || (qd_flow_check_frames_path (path, error)
               && (shoot->folder = qd_flow_folder_open (path, shoot->series, &shoot->params, error))
                      != NULL);

  if (shoot->params.frames != NULL || shoot->params.only_prepares)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A video cannot be made in parts. Write numbered frames to a folder."));
  return qd_file_check_not_input (path, (const char *const *) shoot->series->paths, error)
         && (shoot->video = qd_flow_video_new (path, shoot->params.frame_rate, error)) != NULL;
}

static QdBatchWork
describe_work (const Shoot *shoot)
{
  const QdFlowResult *first = shoot->film->first;
  const gboolean is_loop = shoot->numbers.count == 1;

  return (QdBatchWork){
    .program = qd_flow_workload.program,
    .n_tasks = shoot->film->pending->len,
    .policy = shoot->params.policy,
    .item_bytes = count_bytes (first->slice->field, &first->view),
    .measure = measure,
    .read = read_frame,
    .compute = convolve_frame,
    .write = shoot->video == NULL ? save_frame
             : is_loop            ? NULL
                                  : draw_frame,
    .append = shoot->video == NULL ? NULL
              : is_loop            ? append_loop
                                   : append_frame,
    .free_item = frame_free,
  };
}

/* Before any thread starts, because one could take the room that another has just found. A frame
 * is being computed and another written on each core, and a few more wait. */
static gboolean
check_room (const Shoot *shoot, const QdBatchWork *work, GError **error)
{
  const guint cores = qd_job_get_threads (shoot->job);
  const gsize bytes = MIN (work->n_tasks, 2 * cores + 3) * work->item_bytes;

  return shoot->params.only_prepares || work->n_tasks == 0
         || qd_memory_cap_check (MIN (bytes, MAX (MOST_BATCH_BYTES, work->item_bytes))
                                     + LETTERING_BYTES,
                                 THREADS_PER_CORE * cores + SPARE_THREADS, error);
}

/* The folder is claimed last, so that old frames go only when new ones can be made. */
static gboolean
shoot_all (Shoot *shoot, QdBatch *batch, GError **error)
{
  QdBatchWork work = describe_work (shoot);

  return qd_batch_measure (batch, &work, shoot, error) && check_room (shoot, &work, error)
         && (shoot->folder == NULL
             || qd_flow_folder_claim (shoot->folder,
                                      shoot->params.frames == NULL ? &shoot->numbers : NULL,
                                      shoot->job, error))
         && (shoot->params.only_prepares || qd_batch_run (batch, &work, shoot, error))
         && (shoot->video == NULL
             || qd_flow_video_commit (shoot->video, qd_job_get_cancellable (shoot->job), error));
}

static void
warn_of_gaps (const QdFlowSeries *series, QdRange times, QdJob *job)
{
  g_autofree char *first = NULL;
  int n = 0;

  for (gsize step = times.first; step + 1 < times.first + times.count; step++)
    if (series->steps[step].precedes_gap && n++ == 0)
      first = qd_flow_series_describe_step (series, step);
  if (n > 0)
    qd_job_warn (
        job,
        _ ("The film cuts at each gap in time, and blends nothing across it. Gaps: %d, the first after %s."),
        n, first);
}

gboolean
qd_flow_save_film (QdFlowSeries *series,
                   const QdFlowParams *params,
                   const char *path,
                   QdFlowFilm *film,
                   QdBatch *batch,
                   GError **error)
{
  g_auto (Shoot) shoot = { series, *params, path, .film = film, .job = qd_batch_get_job (batch) };
  QdRange times;

  if (!qd_flow_choose_times (series, params, &times, error))
    return FALSE;

  warn_of_gaps (series, times, shoot.job);
  shoot.numbers =
      (QdRange){ times.first * params->substeps, (times.count - 1) * params->substeps + 1 };
  shoot.params.projection = qd_flow_choose_projection (series, params);
  shoot.params.is_live = qd_flow_is_video (path);
  shoot.params.draft = 1;
  if (!read_first (&shoot, error) || !open_output (&shoot, error) || !list_pending (&shoot, error)
      || !shoot_all (&shoot, batch, error))
    return FALSE;

  film->n_frames += film->n_resumed;
  return TRUE;
}
