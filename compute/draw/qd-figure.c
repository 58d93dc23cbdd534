#include "qd-figure.h"

#include "qd-file.h"
#include "qd-paint-bands.h"
#include "qd-raster.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  qd_output_write (output, data, size);
  return CAIRO_STATUS_SUCCESS;
}

static int
get_threads (QdJob *job)
{
  return job != NULL ? qd_job_get_threads (job) : 1;
}

static void
draw_paper (cairo_t *band, double top, double bottom, gconstpointer theme)
{
  qd_paint_set_color (band, ((const QdTheme *) theme)->background);
  cairo_paint (band);
}

static gboolean
paint (cairo_surface_t *surface,
       QdSize size,
       QdDrawFunc draw,
       gpointer data,
       QdJob *job,
       GError **error)
{
  const QdTheme *theme = qd_theme_get (FALSE);
  cairo_t *cr = cairo_create (surface);

  qd_paint_set_threads (cr, get_threads (job));
  qd_paint_in_bands (cr, draw_paper, theme);
  draw (cr, &(QdRect){ 0, 0, size.width, size.height }, theme, data);
  return qd_paint_finish (cr, error);
}

static gboolean
write_png (QdPngSink sink,
           QdSize size,
           double scale,
           QdDrawFunc draw,
           gpointer data,
           QdJob *job,
           GError **error)
{
  g_autoptr (QdSurface) surface = qd_surface_new (size.width * scale, size.height * scale, error);

  if (surface == NULL)
    return FALSE;
  cairo_surface_set_device_scale (surface, scale, scale);
  return paint (surface, size, draw, data, job, error)
         && qd_raster_write_png (surface, sink, get_threads (job),
                                 job != NULL ? qd_job_get_cancellable (job) : NULL, error);
}

GByteArray *
qd_figure_encode_png (QdSize size,
                      double scale,
                      QdDrawFunc draw,
                      gpointer data,
                      QdJob *job,
                      GError **error)
{
  g_autoptr (GByteArray) png = g_byte_array_new ();

  if (!qd_paint_check_room (error)
      || !write_png ((QdPngSink){ .bytes = png }, size, scale, draw, data, job, error))
    return NULL;
  return g_steal_pointer (&png);
}

gboolean
qd_figure_save (const char *path,
                QdSize size,
                double scale,
                QdDrawFunc draw,
                gpointer data,
                QdJob *job,
                GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (QdSurface) surface = NULL;

  if (output == NULL || !qd_paint_check_room (error))
    return FALSE;

  if (!qd_file_has_extension (path, ".svg .pdf"))
    return write_png ((QdPngSink){ output }, size, scale, draw, data, job, error)
           && qd_output_commit (output, error);

  surface =
      qd_file_has_extension (path, ".svg")
          ? cairo_svg_surface_create_for_stream (write_bytes, output, size.width, size.height)
          : cairo_pdf_surface_create_for_stream (write_bytes, output, size.width, size.height);
  if (!paint (surface, size, draw, data, job, error))
    return FALSE;

  /* An SVG or a PDF is written only now. */
  cairo_surface_finish (surface);
  return qd_paint_check_status (cairo_surface_status (surface), error)
         && qd_output_commit (output, error);
}
