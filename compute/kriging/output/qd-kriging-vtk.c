/* A grid or a volume as the cells of a VTK image, for ParaView and the like. */

#include "qd-file.h"
#include "qd-kriging-formats.h"
#include "qd-output.h"
#include "qd-text.h"

/* Of the legacy format's second line, in bytes. */
#define MAX_TITLE 255

typedef struct
{
  const QdKrigingRaster *raster;
  QdOutput *output;
  gboolean is_xml;
  gsize n_cells;
} Writer;

static void
append_numbers (GString *text, const char *before, const double *numbers, const char *after)
{
  for (int i = 0; i < 3; i++)
    qd_text_append_double (g_string_append (text, i == 0 ? before : " "), numbers[i]);
  g_string_append (text, after);
}

static void
append_geometry (GString *text, const QdKrigingGrid *grid, gboolean is_xml)
{
  const double origin[] = { grid->extent.x_min, grid->extent.y_min,
                            grid->depth > 0 ? grid->z_min : 0 };
  const double spacing[] = { qd_extent_width (&grid->extent) / grid->size.width,
                             qd_extent_height (&grid->extent) / grid->size.height,
                             grid->depth > 0 ? (grid->z_max - grid->z_min) / grid->depth : 1 };

  append_numbers (text, is_xml ? " Origin=\"" : "ORIGIN ", origin, is_xml ? "\"" : "\n");
  append_numbers (text, is_xml ? " Spacing=\"" : "SPACING ", spacing, is_xml ? "\"" : "\n");
}

static void
append_legacy_header (GString *text, const Writer *writer)
{
  const QdKrigingRaster *raster = writer->raster;
  const QdKrigingGrid *grid = &raster->surface->grid;
  g_autofree char *title = g_strdelimit (
      g_strjoin (" ", raster->bands[0].description, raster->model, NULL), "\r\n", ' ');
  const char *end;

  g_utf8_validate (title, MIN (strlen (title), MAX_TITLE), &end);
  g_string_append_printf (
      text,
      "# vtk DataFile Version 3.0\n%.*s\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS %d %d %d\n",
      (int) (end - title), title, grid->size.width + 1, grid->size.height + 1, grid->depth + 1);
  append_geometry (text, grid, FALSE);
  g_string_append_printf (text, "CELL_DATA %zu", writer->n_cells);
}

/* A text is an array of bytes that ends in 0. */
static void
append_xml_text (GString *text, const char *name, const char *value)
{
  g_string_append_printf (
      text, "<Array type=\"String\" Name=\"%s\" NumberOfTuples=\"1\" format=\"ascii\">", name);
  for (const char *c = value; *c != '\0'; c++)
    g_string_append_printf (text, "%d ", (guint8) *c);
  g_string_append (text, "0</Array>\n");
}

static void
append_xml_header (GString *text, const Writer *writer)
{
  const QdKrigingRaster *raster = writer->raster;
  const QdKrigingGrid *grid = &raster->surface->grid;
  g_autofree char *extent =
      g_strdup_printf ("0 %d 0 %d 0 %d", grid->size.width, grid->size.height, grid->depth);

  g_string_append_printf (
      text,
      "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"BigEndian\" header_type=\"UInt64\">\n"
      "<ImageData WholeExtent=\"%s\"",
      extent);
  append_geometry (text, grid, TRUE);
  g_string_append (text, ">\n<FieldData>\n");
  append_xml_text (text, "description", raster->bands[0].description);
  append_xml_text (text, "variogram_model", raster->model);
  append_xml_text (text, "notes", raster->notes);
  g_string_append_printf (text, "</FieldData>\n<Piece Extent=\"%s\">\n<CellData Scalars=\"%s\">\n",
                          extent, raster->bands[0].name);
  for (guint band = 0; band < raster->n_bands; band++)
    g_string_append_printf (
        text, "<DataArray type=\"Float64\" Name=\"%s\" format=\"appended\" offset=\"%zu\"/>\n",
        raster->bands[band].name, band * (sizeof (guint64) + writer->n_cells * sizeof (double)));
  g_string_append (text, "</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_");
}

/* Readers of the legacy format take only the first scalars, but every array of a field. */
static void
begin_band (const Writer *writer, guint band)
{
  const char *name = writer->raster->bands[band].name;
  const guint64 size = GUINT64_TO_BE (writer->n_cells * sizeof (double));
  g_autoptr (GString) text = g_string_new (NULL);

  if (writer->is_xml)
    g_string_append_len (text, (const char *) &size, sizeof size);
  else if (band == 0)
    g_string_printf (text, "\nSCALARS %s double 1\nLOOKUP_TABLE default\n", name);
  else
    {
      if (band == 1)
        g_string_printf (text, "\nFIELD FieldData %u", writer->raster->n_bands - 1);
      g_string_append_printf (text, "\n%s 1 %zu double\n", name, writer->n_cells);
    }
  qd_output_write (writer->output, text->str, text->len);
}

static gboolean
write_strip (gpointer data, guint band, gsize first, const GString *bytes, GError **error)
{
  const Writer *writer = data;

  if (first == 0)
    begin_band (writer, band);
  qd_output_write (writer->output, bytes->str, bytes->len);
  return qd_output_check (writer->output, error);
}

gboolean
qd_kriging_write_vtk (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (GString) header = g_string_new (NULL);
  Writer writer = { raster, output, qd_file_has_extension (path, ".vti"),
                    qd_kriging_grid_count_cells (&raster->surface->grid) };
  const char *end = writer.is_xml ? "\n</AppendedData>\n</VTKFile>\n" : "\n";

  if (output == NULL)
    return FALSE;

  (writer.is_xml ? append_xml_header : append_legacy_header) (header, &writer);
  qd_output_write (output, header->str, header->len);
  if (!qd_kriging_raster_encode (raster, write_strip, &writer, job, error))
    return FALSE;
  qd_output_write (output, end, strlen (end));
  return qd_output_commit (output, error);
}
