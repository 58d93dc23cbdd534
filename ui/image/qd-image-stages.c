#include "qd-image-stages.h"

#include "qd-filter-apply.h"
#include "qd-filter-kernels.h"
#include "qd-filter-sample.h"
#include "qd-gaps.h"
#include "qd-image-formats.h"

/* Keeping the result of the first filters takes one more plane, so it is only for small ones. */
#define MAX_HEAD_BYTES (16 << 20)

#define MIN_DRAFT_ROWS 32

/* An atomic reference-counted box. The head is the filters before the one that was last changed.
 * The first whole run keeps their result here, on the one thread that computes the pictures. */
typedef struct
{
  QdImagePlane *plane;
  QdFilterChain head;
  QdPixels *after_head;
} Input;

static void
clear_input (gpointer data)
{
  Input *input = data;

  qd_image_plane_unref (input->plane);
  g_clear_pointer (&input->after_head, qd_pixels_unref);
}

static void
unref_input (gpointer input)
{
  g_atomic_rc_box_release_full (input, clear_input);
}

/* Takes @plane, which may be NULL for a failure. */
static Input *
new_input (QdImagePlane *plane)
{
  return plane != NULL ? g_atomic_rc_box_dup (sizeof (Input), &(Input){ plane }) : NULL;
}

static gpointer
fetch (gpointer reader, gconstpointer params, QdJob *job, GError **error)
{
  return new_input (qd_image_workload.fetch (reader, params, job, error));
}

/* Empty if a name is wrong, which the run then reports. */
static QdFilterChain
get_chain (const QdImageParams *params)
{
  QdFilterChain chain;

  if (!qd_filter_options_get_chain (&params->filter, &chain, NULL))
    chain = (QdFilterChain){ .result_type = QD_PARAM_UNSET };
  return chain;
}

static guint
count_common_filters (const QdFilterChain *a, const QdFilterChain *b)
{
  guint n = 0;

  while (n < MIN (a->length, b->length) && a->filters[n].kind == b->filters[n].kind
         && a->filters[n].size == b->filters[n].size)
    n++;
  return n;
}

/* A change of type, and what is noted of missing pixels, apply to a chain as a whole. */
static gboolean
may_split (const QdFilterChain *chain, const QdPixels *plane)
{
  return chain->result_type == QD_PARAM_UNSET && !plane->has_gaps && !qd_pixels_has_no_data (plane)
         && qd_pixels_get_bytes (plane) <= MAX_HEAD_BYTES;
}

static gboolean
have_same_plane (const QdImageParams *a, const QdImageParams *b)
{
  return a->plane == b->plane && a->noise.percent == b->noise.percent
         && a->noise.seed == b->noise.seed;
}

static gpointer
fetch_again (const QdScene *scene, GError **error)
{
  const QdScene *last = scene->last;
  const QdFilterChain chain = get_chain (scene->params);
  const QdImagePicture *shown;
  Input *old, *input;
  guint n_head;

  if (last == NULL || !have_same_plane (scene->params, last->params))
    return fetch (scene->source, scene->params, scene->job, error);

  old = last->input;
  shown = last->presentation;
  n_head = count_common_filters (&chain, &shown->chain);
  if (!may_split (&chain, old->plane->noisy))
    n_head = 0;
  else if (n_head == chain.length)
    n_head = old->head.length < n_head ? old->head.length : 0;
  if (n_head == old->head.length)
    return g_atomic_rc_box_acquire (old);

  input = new_input (g_atomic_rc_box_acquire (old->plane));
  input->head = chain;
  input->head.length = n_head;
  if (n_head > 0 && n_head == shown->chain.length && !qd_scene_is_draft (last)
      && shown->chain.result_type == QD_PARAM_UNSET)
    input->after_head = qd_pixels_ref (shown->after);
  return input;
}

/* The filters of @params that are still to run, and in @start the pixels that they start from. */
static QdFilterChain
get_rest (const Input *input, const QdImageParams *params, QdPixels **start)
{
  QdFilterChain rest = get_chain (params);
  const guint n_done = input->after_head != NULL ? input->head.length : 0;

  *start = n_done > 0 ? input->after_head : input->plane->noisy;
  rest.length -= n_done;
  memmove (rest.filters, rest.filters + n_done, rest.length * sizeof *rest.filters);
  return rest;
}

/* Takes @filtered, which may be NULL for a failure. */
static QdImageResult *
new_result (const Input *input, const QdImageParams *params, QdPixels *filtered)
{
  QdImageResult result = { input->plane, get_chain (params), filtered };

  if (filtered == NULL)
    return NULL;
  g_atomic_rc_box_acquire (input->plane);
  return g_atomic_rc_box_dup (sizeof result, &result);
}

static gpointer
run (gpointer data, gconstpointer params, QdJob *job, GError **error)
{
  Input *input = data;
  QdFilterChain rest;
  QdPixels *start;

  if (input->head.length == 0)
    return qd_image_workload.run (input->plane, params, job, error);

  if (input->after_head == NULL
      && (input->after_head = qd_filter_chain_apply (&input->head, input->plane->noisy, job, error))
             == NULL)
    return NULL;
  rest = get_rest (input, params, &start);
  return new_result (input, params, qd_filter_chain_apply (&rest, start, job, error));
}

/* Takes @base. */
static QdImagePicture *
new_picture (const QdScene *scene, QdPixels *base, const QdPixelGrid *grid)
{
  const QdImageResult *result = scene->result;
  const QdImagePlane *plane = result->input;
  const int left = grid->x - grid->step / 2, top = grid->y - grid->step / 2;
  const QdImagePicture picture = { result->chain,
                                   qd_pixels_ref (plane->noisy),
                                   plane->noisy != plane->clean,
                                   qd_pixels_ref (result->filtered),
                                   base,
                                   { left, -(top + grid->size.height * grid->step),
                                     left + grid->size.width * grid->step, -top } };

  return g_memdup2 (&picture, sizeof picture);
}

static void
free_picture (gpointer data)
{
  g_autofree QdImagePicture *picture = data;

  qd_pixels_unref (picture->before);
  qd_pixels_unref (picture->after);
  qd_pixels_unref (picture->base);
}

static gpointer
present (const QdScene *scene, GError **error)
{
  const QdImageResult *result = scene->result;
  const QdPixels *after = result->filtered;

  return new_picture (scene, qd_pixels_ref (result->input->noisy),
                      &(QdPixelGrid){ 0, 0, 1, { after->width, after->height } });
}

static double
estimate (const QdScene *scene)
{
  QdPixels *start;
  const QdFilterChain rest = get_rest (scene->input, scene->params, &start);

  return qd_filter_kernels_estimate_ns (&rest, start) * qd_pixels_count (start) * start->channels;
}

/* The pixels of which the result is in view. There is at least one. */
static QdPixelGrid
find_visible (const QdImageSettings *settings, const QdPixels *plane)
{
  const QdExtent view = qd_extent_is_set (&settings->visible)
                            ? settings->visible
                            : (QdExtent){ 0, -plane->height, plane->width, 0 };
  const double hidden = settings->view == QD_IMAGE_VIEW_DIVIDER ? settings->divider / 100 : 0;
  const int left = CLAMP (view.x_min + hidden * qd_extent_width (&view), 0, plane->width - 1);
  const int top = CLAMP (-view.y_max, 0, plane->height - 1);
  const int right = CLAMP (ceil (view.x_max), left + 1, plane->width);
  const int bottom = CLAMP (ceil (-view.y_min), top + 1, plane->height);

  return (QdPixelGrid){ left, top, 1, { right - left, bottom - top } };
}

/* The visible part or, if that is too much, the middle of each square of it. Corrects @share. */
static QdPixelGrid
choose_grid (QdPixelGrid part, const QdFilterChain *chain, const QdPixels *plane, double *share)
{
  const double border = 2 * qd_filter_chain_get_halo (chain);
  const double part_share = MIN ((part.size.width + border) / plane->width, 1)
                            * MIN ((part.size.height + border) / plane->height, 1);
  const double row_weight = qd_filter_chain_weigh_lone_row (chain, plane);
  const int step = MIN (ceil (part_share * row_weight / *share),
                        MIN (part.size.height / MIN_DRAFT_ROWS, part.size.width));

  if (part_share <= *share || step <= row_weight)
    {
      *share = MIN (part_share, 1 - DBL_EPSILON);
      return part;
    }

  *share = part_share * row_weight / step;
  return (QdPixelGrid){ part.x + step / 2,
                        part.y + step / 2,
                        step,
                        { qd_div_up (part.size.width - step / 2, step),
                          qd_div_up (part.size.height - step / 2, step) } };
}

/* Every pixel of a draft is one of the true result. */
static gboolean
draft (QdScene *scene, GError **error)
{
  const Input *input = scene->input;
  QdPixels *start;
  const QdFilterChain rest = get_rest (input, scene->params, &start);
  const QdPixelGrid grid =
      choose_grid (find_visible (scene->params, start), &rest, start, &scene->share);
  g_autoptr (QdJob) job = qd_scene_new_side_job (scene, qd_job_get_cancellable (scene->job));
  QdPixels *base;

  if (!qd_job_set_up (job, &qd_image_program, error)
      || (scene->result = new_result (input, scene->params,
                                      qd_filter_chain_sample (&rest, start, &grid, job, error)))
             == NULL
      || (base = qd_pixels_pick (input->plane->noisy, &grid, job, error)) == NULL)
    return FALSE;

  scene->presentation = new_picture (scene, base, &grid);
  return TRUE;
}

static gpointer
analyse (const QdScene *scene, const QdScene *last, QdJob *job, GError **error)
{
  const QdImageResult *result = scene->result;
  const int band =
      MIN (((const QdImageSettings *) scene->params)->band, result->filtered->channels);

  return qd_image_statistics_new (result, band >= 1 ? band - 1 : QD_PARAM_UNSET,
                                  qd_job_get_threads (job), error);
}

static const char *
choose_format (gconstpointer data)
{
  const QdImageResult *result = data;

  return qd_stack_needs_tiff (result->input->stack, result->filtered) ? ".tif" : ".png";
}

void
qd_image_stages_install (QdModelClass *klass)
{
  klass->workload.fetch = fetch;
  klass->workload.fetched_unref = unref_input;
  klass->workload.run = run;
  klass->presenter = (QdPresenter){ .fetch = fetch_again,
                                    .present = present,
                                    .free = free_picture,
                                    .estimate = estimate,
                                    .draft = draft,
                                    .analyse = analyse,
                                    .free_analysis = (GDestroyNotify) qd_image_statistics_free,
                                    .choose_format = choose_format,
                                    .has_large_results = TRUE };
}
