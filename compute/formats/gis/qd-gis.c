#include "qd-gis.h"

QdCrs *
qd_crs_copy (const QdCrs *crs)
{
  const QdCrs copy = { g_strdup (crs->wkt), g_strdup (crs->name),  g_strdup (crs->unit),
                       crs->is_lonlat,      crs->has_other_angles, g_strdup (crs->code) };

  return g_memdup2 (&copy, sizeof copy);
}

void
qd_crs_free (QdCrs *crs)
{
  g_free (crs->wkt);
  g_free (crs->name);
  g_free (crs->unit);
  g_free (crs->code);
  g_free (crs);
}

gboolean
qd_crs_agree (const QdCrs *crs, const QdCrs *other, double x, double y)
{
  double place[] = { x, y };

  return g_strcmp0 (crs->wkt, other->wkt) == 0
         || (crs->is_lonlat == other->is_lonlat && qd_crs_convert (crs, other, place, 2, 1, NULL)
             && hypot (place[0] - x, place[1] - y) < (crs->is_lonlat ? 1e-7 : 0.01));
}

void
qd_gis_table_free (QdGisTable *table)
{
  g_clear_pointer (&table->csv, g_bytes_unref);
  g_clear_pointer (&table->crs, qd_crs_free);
  g_clear_pointer (&table->suitable, g_array_unref);
  g_strfreev (table->layers);
  g_free (table);
}

void
qd_gis_grid_clear (QdGisGrid *grid)
{
  g_clear_pointer (&grid->crs, qd_crs_free);
  g_free (grid->cells);
  if (grid->file != NULL)
    grid->close (grid->file);
}

static gboolean
has_text (const guint8 *head, gsize size, const char *text)
{
  return memmem (head, size, text, strlen (text)) != NULL;
}

gboolean
qd_gis_sniff (const guint8 *head, gsize size)
{
  static const guint8 shapefile[] = { 0, 0, 0x27, 0x0A, 0, 0, 0, 0 };

  if (size < 16)
    return FALSE;
  if (has_text (head, 4, "PK\3\4"))
    return has_text (head, size, "xl/") || has_text (head, size, "[Content_Types]")
           || has_text (head, size, "docProps/")
           || has_text (head, size, "opendocument.spreadsheet");
  if (has_text (head, 16, "{"))
    return has_text (head, size, "\"FeatureCollection\"") || has_text (head, size, "\"features\"");
  return has_text (head, 15, QD_SQLITE_MARK) || memcmp (head, shapefile, sizeof shapefile) == 0;
}
