#include "qd-cli.h"

#include "qd-image-noise.h"
#include "qd-image.h"

static void
report (QdCall *call, gconstpointer data)
{
  const QdImageResult *result = data;
  g_autofree char *image = qd_pixels_describe (result->after);
  g_autofree char *chain = qd_filter_chain_describe (&result->chain);

  qd_json_add_int (call->json, "width", result->after->width);
  qd_json_add_int (call->json, "height", result->after->height);
  qd_json_add_int (call->json, "channels", result->after->channels);
  qd_json_add_string (call->json, "sample", qd_sample_type_get_name (result->after->type));
  qd_call_print (call, "%s: %s", image, chain);

  if (result->before != result->clean)
    {
      const double before = qd_pixels_psnr (result->clean, result->before),
                   after = qd_pixels_psnr (result->clean, result->after);

      qd_json_add_double (call->json, "psnr_before", before);
      qd_json_add_double (call->json, "psnr_after", after);
      qd_call_print (call, _ ("PSNR: %.1f dB with the noise, %.1f dB filtered"), before, after);
    }
}

static const QdCommand filter_command = {
  .name = "filter",
  .usage = "FILE",
  .summary = N_ ("Filter a PNG, JPEG or TIFF image at its own depth"),
  .example = "photo.png --op median:3 --op sharpen -o clean.png",
  .min_arguments = 1,
  .max_arguments = 1,
  .workload = &qd_image_workload,
  .report = report,
  .stream_format = ".png",
};

const QdCommand *const qd_image_commands[] = { &filter_command, NULL };
