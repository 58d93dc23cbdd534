/* `quadrant-cli filter`: filters every plane of an image, and reports on them all together. */

#include "qd-cli.h"

#include "qd-clipping.h"
#include "qd-image-pipeline.h"
#include "qd-image.h"

typedef struct
{
  QdCall *call; /* whose timing gains that of each plane */
  QdImageResult *first;
  guint n_timed;
  QdClipping clipping;
  gboolean has_gaps;
  QdPsnr before, after; /* with added noise */
} Totals;

static QdImageResult *
measure_plane (guint index, QdJob *job, gpointer data, GError **error)
{
  Totals *totals = data;
  QdCall *call = totals->call;
  const QdRepeat repeat = { call->common->repeat > 0, MAX (call->common->repeat, 1) };
  QdImageReader *reader = totals->first->input->reader;
  QdImageParams params = *(QdImageParams *) call->params;
  g_autoptr (QdImageResult) result = NULL;
  const QdImagePlane *input;
  QdTiming timing;

  params.plane = index + 1;
  if (index == totals->first->input->index)
    result = g_atomic_rc_box_acquire (totals->first);
  else if ((result =
                qd_workload_run (&qd_image_workload, reader, &params, job, &repeat, &timing, error))
           != NULL)
    qd_call_add_timing (call, &timing, ++totals->n_timed);
  else
    return NULL;

  input = result->input;
  totals->has_gaps |= input->noisy->has_gaps;
  if (input->noisy != input->clean)
    {
      qd_psnr_add (&totals->before, input->clean, input->noisy);
      qd_psnr_add (&totals->after, input->clean, result->filtered);
    }
  return qd_clipping_add (&totals->clipping, &result->chain, input->noisy, input->stack->n_planes,
                          qd_job_get_threads (job), error)
             ? g_steal_pointer (&result)
             : NULL;
}

static void
report_planes (QdCall *call, const QdImageResult *result, QdDataType type)
{
  const QdStack *stack = result->input->stack;
  const QdPixels *plane = result->filtered;
  g_autofree char *image = qd_pixels_describe (plane);
  g_autofree char *planes = qd_stack_describe (stack);
  g_autofree char *chain = qd_filter_chain_describe (&result->chain);
  g_autoptr (GString) axes = g_string_new (plane->channels > 1 ? "YXS" : "YX");

  for (guint i = 0; i < stack->n_axes; i++)
    g_string_insert_c (axes, i, stack->axes[i].name);

  qd_json_add_int (call->json, "width", plane->width);
  qd_json_add_int (call->json, "height", plane->height);
  qd_json_add_int (call->json, "channels", plane->channels);
  qd_json_add_string (call->json, "sample", qd_data_type_names[type].name);
  qd_json_add_int (call->json, "planes", stack->n_planes);
  qd_json_add_string (call->json, "axes", axes->str);
  qd_json_begin_array (call->json, "shape");
  for (guint i = 0; i < stack->n_axes; i++)
    qd_json_add_int (call->json, NULL, stack->axes[i].length);
  qd_json_add_int (call->json, NULL, plane->height);
  qd_json_add_int (call->json, NULL, plane->width);
  if (plane->channels > 1)
    qd_json_add_int (call->json, NULL, plane->channels);
  qd_json_end_array (call->json);

  if (stack->n_planes == 1)
    qd_call_print (call, "%s: %s", image, chain);
  else
    qd_call_print (call, stack->is_mixed ? _ ("%s, the first of %s: %s") : _ ("%s of %s: %s"),
                   planes, image, chain);
}

static void
report_totals (QdCall *call, const QdImageResult *result, const Totals *totals)
{
  const double clipped = qd_clipping_get_share (&totals->clipping);
  g_autofree char *clipping = qd_clipping_describe (&totals->clipping);

  qd_json_add_double (call->json, "clipped", clipped);
  qd_json_add_boolean (call->json, "clipped_is_estimate", totals->clipping.is_estimate);
  qd_json_add_boolean (call->json, "has_missing", totals->has_gaps);
  if (clipping != NULL)
    qd_call_print (call, _ ("%s. --sample %s keeps their values."), clipping,
                   qd_data_type_includes (QD_DATA_F32, result->input->clean->type) ? "f32" : "f64");
  if (totals->has_gaps && result->chain.length > 0)
    qd_call_print (call, _ ("Missing pixels were left out of the filters, and stay missing."));
  if (result->filtered->metadata->palette != NULL && result->chain.length > 0)
    qd_call_print (call, _ ("The stored values were filtered, and not their colours."));
  if (result->input->stack->n_overviews > 0 && call->common->output != NULL)
    qd_call_print (call, _ ("The file’s overviews show the old samples, so the copy has none."));

  if (result->input->noisy != result->input->clean)
    {
      const double before = qd_psnr_get (&totals->before), after = qd_psnr_get (&totals->after);

      qd_json_add_double (call->json, "psnr_before", before);
      qd_json_add_double (call->json, "psnr_after", after);
      qd_call_print (call, _ ("PSNR: %.1f dB with the noise, %.1f dB filtered"), before, after);
    }
}

/* The usual run filters one plane. The others follow as they are written. */
static gboolean
run_by_planes (QdCall *call, QdImageReader *reader, GError **error)
{
  const QdImageParams *params = call->params;
  g_autoptr (QdImageResult) first = qd_call_claim (call, call->common->output, error)
                                        ? qd_call_run_source (call, reader, error)
                                        : NULL;
  Totals totals = { call, first };
  QdImageExport export = { first, call->common->output, params->depth, measure_plane, &totals };

  if (first == NULL)
    return FALSE;
  if (!params->depth.reduce_depth)
    {
      qd_call_warn_idle (call, "black", "reduce-depth");
      qd_call_warn_idle (call, "white", "reduce-depth");
    }
  if (!qd_image_export (&export, call->job, error))
    return FALSE;

  report_planes (call, first, export.type);
  report_totals (call, first, &totals);
  return TRUE;
}

/* Damage in the file is told before anything that is wrong with the output. */
static gboolean
run_pipeline (QdCall *call, QdImageReader *reader, const QdFilterChain *chain, GError **error)
{
  const char *path = call->common->output;
  Totals totals = { call };
  g_autoptr (GError) problem = NULL;
  const gboolean done = qd_call_claim (call, path, &problem)
                        && qd_image_pipeline_run (reader, chain, path, call->job, &call->timing,
                                                  &totals.clipping, &problem);
  g_autoptr (QdImagePlane) input = qd_image_plane_new (reader, 0, (QdNoise){ 0 }, call->job, error);
  QdImageResult result = { input, *chain };

  if (input == NULL)
    return FALSE;
  if (!done)
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }

  /* The report asks only for the result's shape, which is the input's. */
  result.filtered = input->clean;
  report_planes (call, &result, input->clean->type);
  report_totals (call, &result, &totals);
  return TRUE;
}

/* Whether no option needs all the pixels before it can start. */
static gboolean
may_use_pipeline (const QdCall *call, QdFilterChain *chain)
{
  const QdImageParams *params = call->params;

  return call->common->output != NULL && call->common->repeat <= 0 && params->noise.percent == 0
         && !params->depth.reduce_depth && isnan (params->depth.black)
         && isnan (params->depth.white)
         && qd_filter_options_get_chain (&params->filter, chain, NULL);
}

static gboolean
run (QdCall *call, GError **error)
{
  QdImageParams *params = call->params;
  g_autoptr (QdImageReader) reader = NULL;
  QdFilterChain chain;

  if (may_use_pipeline (call, &chain))
    params->read.max_lazy_row_bytes =
        qd_image_pipeline_get_max_row_bytes (&chain, call->common->output, call->job);
  if ((reader = qd_call_load (call, error)) == NULL)
    return FALSE;
  return qd_image_reader_get_decoder (reader) != NULL ? run_pipeline (call, reader, &chain, error)
                                                      : run_by_planes (call, reader, error);
}

static const QdCommand filter_command = {
  .name = "filter",
  .usage = "FILE",
  .summary = N_ ("Filter a PNG, JPEG or TIFF image or stack at its own depth"),
  .example = "photo.png --op median:3 --op sharpen -o clean.png",
  .min_arguments = 1,
  .max_arguments = 1,
  .workload = &qd_image_workload,
  .run = run,
  .stream_format = ".png",
};

const QdCommand *const qd_image_commands[] = { &filter_command, NULL };
