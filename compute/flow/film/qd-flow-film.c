#include "qd-flow-film.h"

#include "qd-file.h"
#include "qd-flow-dates.h"
#include "qd-flow-frame-folder.h"
#include "qd-flow-lic.h"
#include "qd-flow-pace.h"
#include "qd-flow-section.h"
#include "qd-flow-shade.h"
#include "qd-flow-video.h"
#include "qd-memory-cap.h"

/* A video of one time step lasts this many turns of the ripple, and loops without a jump. */
#define LOOP_TURNS 4

/* A lane is measured on ever larger pictures, from this many pixels × steps, until one takes this
 * long. */
#define FIRST_TRIAL_WORK 2e6
#define TRIAL_MS 15

/* The picture, and two planes or the figure. */
#define BYTES_PER_PIXEL (3 * sizeof (guint32))

/* On a busy machine a thread may be left running for each font that a figure has asked for. */
#define FONTS_PER_FIGURE 10

/* Each core has a worker or two, a writer, and the threads in which that looks up its fonts. */
#define THREADS_PER_CORE (3 + FONTS_PER_FIGURE)

/* Each text asks for room for its font threads, beside those of the texts before it. */
#define SPARE_THREADS QD_PAINT_FONT_THREADS

/* Fonts, their caches, and the thread that lists them. */
#define LETTERING_BYTES ((gsize) 8 << 20)

/* A batch holds fewer frames than it could use, rather than take more. */
#define MOST_BATCH_BYTES ((gsize) 1 << 30)

typedef struct
{
  const QdFlowFilm *film;
  QdFlowFilmReport *report; /* its counts are atomic while the batch runs */
  QdJob *job;
  QdFlowViewParams view; /* the same for every frame */
  QdRange times;
  gsize *step_numbers; /* of the frame of each step of the series */
  QdRange numbers;     /* of all the frames */
  QdFlowFolder *folder;
  QdFlowVideo *video;
} Run;

typedef struct
{
  guint number;
  QdFlowFigureParams params;
  QdFlowPicture *picture;
  cairo_surface_t *figure; /* for a video */
} Frame;

static void
run_clear (Run *run)
{
  g_free (run->step_numbers);
  g_clear_pointer (&run->folder, qd_flow_folder_free);
  g_clear_pointer (&run->video, qd_flow_video_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static void
frame_free (gpointer data)
{
  Frame *frame = data;

  qd_flow_picture_unref (frame->picture);
  g_clear_pointer (&frame->figure, cairo_surface_destroy);
  g_free (frame);
}

void
qd_flow_film_report_clear (QdFlowFilmReport *report)
{
  g_clear_pointer (&report->pending, g_array_unref);
  g_clear_pointer (&report->first, qd_flow_picture_unref);
}

gboolean
qd_flow_is_video (const char *path)
{
  return path != NULL && qd_file_has_extension (path, QD_FLOW_VIDEO_FORMATS)
         && !qd_flow_names_folder (path);
}

gboolean
qd_flow_is_film (const char *path, const QdFlowFilmParams *params)
{
  return (params->times != NULL && !params->is_mean
          && (path == NULL || !qd_file_has_extension (path, ".nc .csv")))
         || params->frames != NULL || params->only_prepares || qd_flow_is_video (path)
         || (path != NULL && qd_flow_names_folder (path));
}

static gsize
count_bytes (const QdFlowField *field, const QdFlowView *view)
{
  return BYTES_PER_PIXEL * view->size.width * view->size.height
         + sizeof (QdFlowNode) * qd_flow_lattice_count (&field->raster);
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
  QdFlowView trial = *view;
  QdTiming cold, warm;
  double upload_ms = 0;

  *seconds = INFINITY;
  if (device != NULL && count_bytes (field, view) > qd_device_get_info (device)->memory_bytes)
    return TRUE;

  for (int halvings = MAX (ceil (log2 (pixels * view->steps / FIRST_TRIAL_WORK) / 2), 0);
       halvings >= 0; halvings--)
    {
      trial.size =
          (QdSize){ MAX (view->size.width >> halvings, 1), MAX (view->size.height >> halvings, 1) };
      if (!time_picture (field, &trial, job, &cold, error)
          || !time_picture (field, &trial, job, &warm, error))
        return FALSE;

      /* The field goes up once, whatever the picture's size. */
      upload_ms = MAX (upload_ms, cold.upload_ms);
      *seconds =
          (upload_ms
           + MIN (cold.total_ms, warm.total_ms) * pixels / trial.size.width / trial.size.height)
          / 1000;
      if (warm.total_ms > TRIAL_MS)
        break;
    }
  return TRUE;
}

static gboolean
measure (gpointer data, QdJob *job, double *seconds, GError **error)
{
  const QdFlowPicture *first = ((const Run *) data)->report->first;

  return qd_flow_measure_lane (first->slice->field, &first->view, job, seconds, error);
}

/* The step that a frame shows, plus the part of the way to the next. */
static double
find_moment (const Run *run, guint number)
{
  const gsize *own;
  int low = run->times.first;

  if (run->film->params->moments != NULL)
    return g_array_index (run->film->params->moments, double, number);

  for (int high = low + run->times.count - 1, middle; low < high;)
    if (run->step_numbers[middle = (low + high + 1) / 2] <= number)
      low = middle;
    else
      high = middle - 1;
  own = &run->step_numbers[low];
  return low + (number > own[0] ? (double) (number - own[0]) / (own[1] - own[0]) : 0);
}

/* Leaves @slice NULL for a damaged step. */
static gboolean
read_slice (Run *run, guint number, QdJob *job, QdFlowSlice **slice, GError **error)
{
  QdFlowSliceParams which = *run->film->slice;
  const double moment = find_moment (run, number);
  g_autoptr (GError) problem = NULL;

  which.time = moment;
  *slice = qd_flow_slice_read (run->film->reader, &which, moment - which.time, job, &problem);
  return *slice != NULL || qd_flow_skip_damage (job, problem, error);
}

static QdFlowPicture *
make_picture (const Run *run, QdFlowSlice *slice, QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) sections =
      qd_flow_sections_measure (slice, run->film->figure->sections, job, error);
  QdFlowPicture *picture;
  QdFlowView view;

  if (sections == NULL || !qd_flow_choose_view (&view, slice, &run->view, job, error))
    return NULL;
  view.is_shaded &= !qd_flow_is_video (run->film->path);
  if ((picture = qd_flow_picture_new (slice, &view, job, error)) != NULL)
    picture->sections = g_steal_pointer (&sections);
  return picture;
}

static gboolean
is_finished (Run *run, guint number)
{
  if (run->folder == NULL || !qd_flow_folder_has_frame (run->folder, number))
    return FALSE;

  g_atomic_int_inc (&run->report->n_resumed);
  return TRUE;
}

/* Another machine may have done the frame by now. */
static gboolean
read_frame (gpointer data, guint task, QdJob *job, gpointer *item, GError **error)
{
  Run *run = data;
  Frame frame = { g_array_index (run->report->pending, guint, task), *run->film->figure };
  g_autoptr (QdFlowSlice) slice = NULL;

  frame.params.overlay.frame = frame.number;
  qd_memory_cap_limit_team ();
  if (is_finished (run, frame.number))
    return TRUE;
  if (!read_slice (run, frame.number, job, &slice, error)
      || (slice != NULL && (frame.picture = make_picture (run, slice, job, error)) == NULL))
    return FALSE;

  if (frame.picture != NULL)
    *item = g_memdup2 (&frame, sizeof frame);
  else if (fmod (find_moment (run, frame.number), 1) == 0)
    g_atomic_int_inc (&run->report->n_skipped);
  return TRUE;
}

static gboolean
convolve_frame (gpointer data, gpointer item, QdJob *job, GError **error)
{
  return qd_flow_fill_picture (((Frame *) item)->picture, job, error);
}

static gboolean
save_frame (gpointer data, gpointer item, GError **error)
{
  Run *run = data;
  const Frame *frame = item;

  qd_memory_cap_limit_team ();
  if (run->folder != NULL
      && !qd_flow_folder_save_frame (run->folder, frame->number, frame->picture, &frame->params,
                                     error))
    return FALSE;

  g_atomic_int_inc (&run->report->n_frames);
  return TRUE;
}

static double
count_frames_to_a_turn (const Run *run)
{
  return run->film->params->frame_rate / QD_FLOW_TURNS_PER_SECOND;
}

static gboolean
draw_frame (gpointer data, gpointer item, GError **error)
{
  const Run *run = data;
  Frame *frame = item;

  qd_memory_cap_limit_team ();
  frame->figure = qd_flow_draw_frame (
      frame->picture, &frame->params,
      (frame->number - run->numbers.first) / count_frames_to_a_turn (run), error);
  return frame->figure != NULL;
}

static gboolean
append_frame (gpointer data, gpointer item, GError **error)
{
  Run *run = data;

  run->report->n_frames++;
  return qd_flow_video_add (run->video, ((Frame *) item)->figure, error);
}

static gboolean
append_loop (gpointer data, gpointer item, GError **error)
{
  Run *run = data;
  const int n = lround (LOOP_TURNS * count_frames_to_a_turn (run));

  for (int i = 0; i < n; i++)
    {
      g_autoptr (QdSurface) figure =
          qd_job_check_cancelled (run->job, error)
              ? NULL
              : qd_flow_draw_frame (((Frame *) item)->picture, run->film->figure,
                                    (double) LOOP_TURNS * i / n, error);

      if (figure == NULL || !append_frame (run, &(Frame){ .figure = figure }, error))
        return FALSE;
    }
  return TRUE;
}

/* Adds "N", "A:B" or, to count down from A - 1 to B, the same with the greater first. Frames that
 * were named before are passed over. */
static gboolean
add_numbers (Run *run, const char *text, gboolean *is_named)
{
  g_auto (GStrv) ends = g_strsplit (text, ":", 2);
  const guint64 low = run->numbers.first, high = low + run->numbers.count;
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

      if (!is_named[number - low] && !is_finished (run, number))
        g_array_append_val (run->report->pending, number);
      is_named[number - low] = TRUE;
    }
  return TRUE;
}

static gboolean
list_pending (Run *run, GError **error)
{
  g_autofree char *all =
      g_strdup_printf ("%zu:%zu", run->numbers.first, run->numbers.first + run->numbers.count);
  g_auto (GStrv) items =
      g_strsplit (run->film->params->frames != NULL ? run->film->params->frames : all, ",", -1);
  g_autofree gboolean *is_named = g_new0 (gboolean, run->numbers.count);

  run->report->pending = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; items[i] != NULL; i++)
    if (!add_numbers (run, items[i], is_named))
      return qd_fail (error, QD_ERROR_USAGE, _ ("The frames “%s” are not N or A:B within %s."),
                      items[i], all);
  return TRUE;
}

static gboolean
read_first (Run *run, GError **error)
{
  const double start_ms = qd_now_ms ();
  g_autoptr (QdFlowSlice) slice = NULL;

  for (gsize i = 0; i < run->numbers.count && slice == NULL; i++)
    if (!read_slice (run, run->numbers.first + i, run->job, &slice, error))
      return FALSE;
  qd_job_count_reading (run->job, start_ms);
  if (slice == NULL)
    return qd_fail (error, QD_ERROR_INPUT, _ ("None of the time steps can be read."));
  return qd_flow_fit_frame (slice, run->film->figure, &run->view, run->job, error)
         && qd_flow_hold_scale (slice, &run->view, run->job, error)
         && (run->report->first = make_picture (run, slice, run->job, error)) != NULL
         && qd_flow_check_places (run->film->figure->probes, slice->series->grid, run->job, error);
}

static gboolean
open_output (Run *run, const QdFlowSeries *series, GError **error)
{
  const QdFlowFilmParams *params = run->film->params;
  const QdSize *frame = &run->film->figure->frame_size;
  const char *path = run->film->path;

  if (qd_flow_is_video (path))
    {
      if (params->frames != NULL || params->only_prepares)
        return qd_fail (error, QD_ERROR_USAGE,
                        _ ("A video cannot be made in parts. Write numbered frames to a folder."));
      if ((frame->width | frame->height) % 2 != 0)
        return qd_fail (error, QD_ERROR_USAGE, _ ("The sides of a video’s frame must be even."));
      return qd_file_check_not_input (path, (const char *const *) series->paths, error)
             && (run->video = qd_flow_video_new (path, params->frame_rate, error)) != NULL;
    }

  if (qd_output_is_stream (path)
      || !(qd_flow_names_folder (path) || qd_file_has_extension (path, QD_FLOW_PICTURE_FORMATS)))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Time steps go to a folder, or to a name that ends in one of: %s. End a new folder’s name with a slash."),
        QD_FLOW_PICTURE_FORMATS " " QD_FLOW_VIDEO_FORMATS);
  run->folder = qd_flow_folder_open (path, series, run->film->settings, error);
  return run->folder != NULL;
}

static QdBatchWork
describe_work (const Run *run)
{
  const QdFlowPicture *first = run->report->first;
  const gboolean is_loop = run->numbers.count == 1;

  return (QdBatchWork){
    .program = &qd_flow_program,
    .n_tasks = run->report->pending->len,
    .policy = run->film->params->policy,
    .item_bytes = count_bytes (first->slice->field, &first->view),
    .measure = measure,
    .read = read_frame,
    .compute = convolve_frame,
    .write = run->video == NULL ? save_frame
             : is_loop          ? NULL
                                : draw_frame,
    .append = run->video == NULL ? NULL
              : is_loop          ? append_loop
                                 : append_frame,
    .free_item = frame_free,
  };
}

/* Checks the memory cap once, before any thread starts: threads that checked for themselves would
 * race. Each core computes one frame and writes another, and a few more wait. */
static gboolean
check_room (const Run *run, const QdBatchWork *work, GError **error)
{
  const guint cores = qd_job_get_threads (run->job);
  const gsize bytes = MIN (work->n_tasks, 2 * cores + 3) * work->item_bytes;

  return run->film->params->only_prepares || work->n_tasks == 0
         || qd_memory_cap_check (MIN (bytes, MAX (MOST_BATCH_BYTES, work->item_bytes))
                                     + LETTERING_BYTES,
                                 THREADS_PER_CORE * cores + SPARE_THREADS, error);
}

/* Frames are read and written on many threads. A moment counts once, however many were at it. */
static gboolean
draw_frames (Run *run, const QdBatchWork *work, GError **error)
{
  QdBatchStatus status;
  double end_ms;

  if (!qd_batch_run (run->film->batch, work, run, error))
    return FALSE;

  end_ms = qd_now_ms ();
  qd_batch_get_status (run->film->batch, &status);
  qd_job_count_reading (run->job, end_ms - 1000 * status.reading.busy);
  if (run->video != NULL
      && !qd_flow_video_commit (run->video, qd_job_get_cancellable (run->job), error))
    return FALSE;
  if (run->film->path != NULL)
    qd_job_count_writing (run->job, end_ms - 1000 * status.writing_seconds);
  return TRUE;
}

/* The folder is claimed last, so that old frames go only when new ones can be made. */
static gboolean
run_batch (Run *run, GError **error)
{
  QdBatch *batch = run->film->batch;
  QdBatchWork work = describe_work (run);

  return qd_batch_measure (batch, &work, run, error) && check_room (run, &work, error)
         && (run->folder == NULL
             || qd_flow_folder_claim (run->folder,
                                      run->film->params->frames == NULL ? &run->numbers : NULL,
                                      run->job, error))
         && (run->film->params->only_prepares || draw_frames (run, &work, error));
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
        _ ("The film stands still through each gap in time, and blends nothing across it. Gaps: %d, the first after %s."),
        n, first);
}

gboolean
qd_flow_film_write (const QdFlowFilm *film, QdFlowFilmReport *report, GError **error)
{
  const QdFlowSeries *series = qd_flow_reader_get_series (film->reader);
  g_auto (Run) run = { film, report, qd_batch_get_job (film->batch), *film->view };
  QdRange times;

  /* Numbered pictures without substeps are the steps themselves. */
  const gboolean is_by_date = qd_flow_is_video (film->path) || film->params->substeps > 1;

  if (!qd_flow_series_find_steps (series, film->params->times, &times, error))
    return FALSE;
  if (film->params->is_mean)
    times.count = 1;
  else if (film->params->moments == NULL && qd_flow_is_ftle (film->slice->colouring)
           && !qd_flow_choose_ftle_steps (series, &run.view.ftle_days, &times, run.job, error))
    return FALSE;

  if (is_by_date && film->params->moments == NULL)
    warn_of_gaps (series, times, run.job);
  run.times = times;
  run.step_numbers = qd_flow_number_frames (series, film->params->substeps, is_by_date);
  run.numbers.first = run.step_numbers[times.first];
  run.numbers.count = run.step_numbers[times.first + times.count - 1] - run.numbers.first + 1;
  if (film->params->moments != NULL)
    run.numbers = (QdRange){ 0, film->params->moments->len };
  if (!read_first (&run, error) || (film->path != NULL && !open_output (&run, series, error))
      || !list_pending (&run, error) || !run_batch (&run, error))
    return FALSE;

  report->n_frames += report->n_resumed;
  return TRUE;
}
