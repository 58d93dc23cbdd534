#include "qd-cli.h"

#include "qd-image-export.h"

static void
report_planes (QdCall *call, const QdImageResult *result, QdDataType type)
{
  const QdStack *stack = result->stack;
  const QdPixels *plane = result->after;
  g_autofree char *image = qd_pixels_describe (plane);
  g_autofree char *planes = qd_stack_describe (stack);
  g_autofree char *axes = qd_stack_format_axes (stack, plane);
  g_autofree char *chain = qd_filter_chain_describe (&result->chain);

  qd_json_add_int (call->json, "width", plane->width);
  qd_json_add_int (call->json, "height", plane->height);
  qd_json_add_int (call->json, "channels", plane->channels);
  qd_json_add_string (call->json, "sample", qd_data_types[type].name);
  qd_json_add_int (call->json, "planes", stack->n_planes);
  qd_json_add_string (call->json, "axes", axes);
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
report_totals (QdCall *call, const QdImageResult *result, const QdImageTotals *totals)
{
  const double clipped = qd_clipping_get_share (&totals->clipping);
  g_autofree char *clipping = qd_clipping_describe (&totals->clipping);

  qd_json_add_double (call->json, "clipped", clipped);
  qd_json_add_boolean (call->json, "clipped_is_estimate", totals->clipping.is_estimate);
  qd_json_add_boolean (call->json, "has_missing", totals->has_gaps);
  if (clipping != NULL)
    qd_call_print (call, _ ("%s. --sample %s keeps their values."), clipping,
                   qd_data_type_includes (QD_DATA_F32, result->clean->type) ? "f32" : "f64");
  if (totals->has_gaps && result->chain.length > 0)
    qd_call_print (call, _ ("Missing pixels were left out of the filters, and stay missing."));
  if (result->after->metadata->palette != NULL && result->chain.length > 0)
    qd_call_print (call, _ ("The stored values were filtered, and not their colours."));
  if (result->stack->n_overviews > 0 && call->common->output != NULL)
    qd_call_print (call, _ ("The file’s overviews show the old samples, so the copy has none."));

  if (result->before != result->clean)
    {
      const double before = qd_psnr_get (&totals->before), after = qd_psnr_get (&totals->after);

      qd_json_add_double (call->json, "psnr_before", before);
      qd_json_add_double (call->json, "psnr_after", after);
      qd_call_print (call, _ ("PSNR: %.1f dB with the noise, %.1f dB filtered"), before, after);
    }
}

/* The usual run filters one plane. The others follow as they are written. */
static gboolean
run (QdCall *call, GError **error)
{
  const QdImageParams *params = call->params;
  const QdRepeat repeat = { call->common->repeat > 0, MAX (call->common->repeat, 1) };
  g_autoptr (QdStack) stack = qd_call_load (call, error);
  g_autoptr (QdImageResult) first =
      stack != NULL && qd_call_claim (call, call->common->output, error)
          ? qd_call_run_source (call, stack, error)
          : NULL;
  QdImageTotals totals = { &repeat, call->timing };
  QdImageResult whole;

  if (first == NULL)
    return FALSE;
  if (!params->reduce_depth)
    {
      qd_call_warn_idle (call, "black", "reduce-depth");
      qd_call_warn_idle (call, "white", "reduce-depth");
    }

  whole = *first;
  whole.totals = &totals;
  if (!(call->common->output != NULL ? qd_call_write (call, &whole, error)
                                     : qd_image_export (&whole, params, NULL, call->job, error)))
    return FALSE;

  call->timing = totals.timing;
  report_planes (call, first, totals.type);
  report_totals (call, first, &totals);
  return TRUE;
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
