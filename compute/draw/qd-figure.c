#include "qd-figure.h"

#include "qd-file.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  qd_output_write (output, data, size);
  return CAIRO_STATUS_SUCCESS;
}

static gboolean
commit (QdOutput *output, cairo_status_t status, GError **error)
{
  if (status != CAIRO_STATUS_SUCCESS)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("The figure could not be drawn: %s."),
                    cairo_status_to_string (status));
  return qd_output_commit (output, error);
}

gboolean
qd_surface_save_png (cairo_surface_t *surface, const char *path, GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);

  return output != NULL
         && commit (output, cairo_surface_write_to_png_stream (surface, write_bytes, output),
                    error);
}

static cairo_status_t
paint (cairo_surface_t *surface, QdSize size, QdDrawFunc draw, gpointer data)
{
  const QdTheme *theme = qd_theme_get (FALSE);
  cairo_t *cr = cairo_create (surface);
  cairo_status_t status;

  qd_paint_set_color (cr, theme->background);
  cairo_paint (cr);
  draw (cr, &(QdRect){ 0, 0, size.width, size.height }, theme, data);
  status = cairo_status (cr);
  cairo_destroy (cr);
  return status;
}

gboolean
qd_figure_save (const char *path,
                QdSize size,
                double scale,
                QdDrawFunc draw,
                gpointer data,
                GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (QdSurface) surface = NULL;
  const gboolean is_png = !qd_file_has_extension (path, ".svg .pdf");
  cairo_status_t status;

  if (output == NULL)
    return FALSE;

  if (qd_file_has_extension (path, ".svg"))
    surface = cairo_svg_surface_create_for_stream (write_bytes, output, size.width, size.height);
  else if (!is_png)
    surface = cairo_pdf_surface_create_for_stream (write_bytes, output, size.width, size.height);
  else if ((surface = qd_surface_new (size.width * scale, size.height * scale, error)) != NULL)
    cairo_surface_set_device_scale (surface, scale, scale);
  else
    return FALSE;

  status = paint (surface, size, draw, data);
  if (status == CAIRO_STATUS_SUCCESS && is_png)
    status = cairo_surface_write_to_png_stream (surface, write_bytes, output);
  cairo_surface_finish (surface);
  return commit (output, status, error);
}
