/* GIS files and coordinate systems. GDAL does the work, and is loaded on first use. Without it
 * these functions fail with a message that says so. All are safe on any thread. */

#pragma once

#include "qd-extent.h"

#define QD_GIS_LONLAT "EPSG:4326"
#define QD_SQLITE_MARK "SQLite format 3"

#define QD_GIS_LINE_FORMATS ".geojson .gpkg"

typedef struct
{
  char *wkt;
  char *name;
  char *unit; /* of a projected system's axes, such as "metre" */
  gboolean is_lonlat;
  gboolean has_other_angles; /* it is geographic, but not in degrees from Greenwich */
  char *code;                /* such as "EPSG:32632", or NULL */
} QdCrs;

typedef enum
{
  QD_GIS_FLOAT, /* NaN is no data */
  QD_GIS_DOUBLE,
  QD_GIS_GREY,   /* one band of bytes */
  QD_GIS_RGBA,   /* one band of four bytes a cell, in that order, not premultiplied */
  QD_GIS_ARGB32, /* one band of cairo's pixels, each either opaque or clear */
} QdGisCellType;

typedef struct
{
  gconstpointer cells;     /* rows from north to south, without padding */
  const char *name, *unit; /* either may be NULL */
} QdGisBand;

typedef struct
{
  QdSize size;
  QdExtent extent; /* x is the easting or the longitude, whatever order the system prefers */
  const char *crs; /* as qd_crs_new () takes it, or NULL */
  QdGisCellType type;
  guint n_bands;
  const QdGisBand *bands;
  const char *description; /* for the metadata, or NULL */
} QdGisRaster;

typedef struct
{
  const double *points; /* x, y, x, y… */
  guint n_points;
  double value;
} QdGisLine;

typedef struct
{
  const char *name, *field; /* of the layer, and of the attribute that holds the values */
  const char *crs;
  const QdGisLine *lines;
  guint n_lines;
  const char *description; /* for the metadata, or NULL */
} QdGisLines;

/* One layer or sheet, as delimited text with the geometry in its first columns. */
typedef struct
{
  GBytes *csv;
  QdCrs *crs;       /* NULL if the file names none */
  GStrv layers;     /* all that the file has */
  guint layer;      /* the one that was read */
  GArray *suitable; /* the numbers of the layers that suit as well as that, itself included */
  gboolean has_geometry;
  guint n_centroids; /* lines and areas, for which their centroid stands */
} QdGisTable;

/* One band of a raster that is read, with its rows from north to south and NaN for no data. */
typedef struct _QdGisGrid QdGisGrid;

struct _QdGisGrid
{
  QdExtent extent;
  QdSize size;
  QdCrs *crs; /* NULL if the file names none */
  int band;   /* counted from 1, if the file has several; otherwise 0 */

  /* Either all the cells, or an open @file. One thread at a time may read part of a row of that. */
  double *cells;
  gpointer file;
  gboolean (
      *read) (const QdGisGrid *grid, int row, int first, int n, double *cells, GError **error);
  GDestroyNotify close;
};

/* From an authority's code such as "EPSG:28992", WKT, a PROJ string, or a file that holds one. */
QdCrs *qd_crs_new (const char *text, GError **error);
QdCrs *qd_crs_copy (const QdCrs *crs);
void qd_crs_free (QdCrs *crs);

/* Converts @n places in place. Each is an x and a y, @stride doubles after the last. One that lies
 * outside either system becomes infinite. */
gboolean qd_crs_convert (const QdCrs *from,
                         const QdCrs *to,
                         double *places,
                         gsize stride,
                         gsize n,
                         GError **error);

/* Whether @x, @y is one place in both. Programs word the same system in many ways. */
gboolean qd_crs_agree (const QdCrs *crs, const QdCrs *other, double x, double y);

/* Whether @x, @y is in or near the area that @crs is meant for, if it names one. */
gboolean qd_crs_covers (const QdCrs *crs, double x, double y);

/* The system as the .prj file beside an ESRI grid has it. */
char *qd_crs_to_esri (const char *text, GError **error);

/* Whether the start of a file looks like a GeoPackage, Shapefile, GeoJSON, XLSX or ODS.
 * Does not load GDAL. */
gboolean qd_gis_sniff (const guint8 *head, gsize size);

/* With no @layer, reads the first of points or, failing that, the first that has rows. @encoding,
 * which may be NULL, is that of a Shapefile. */
QdGisTable *
qd_gis_read_table (const char *path, const char *layer, const char *encoding, GError **error);

/* The same for a layer of areas or closed lines, also from KML, DXF and FlatGeobuf. Its text is the
 * WKT of each, and is NULL if the file has no such layer. */
QdGisTable *qd_gis_read_polygons (const char *path, const char *layer, GError **error);
void qd_gis_table_free (QdGisTable *table);

/* Of several variables or bands, opens the one called @name, or else the first band. Clear @grid
 * also after a failure. */
gboolean qd_gis_grid_open (QdGisGrid *grid, const char *path, const char *name, GError **error);
void qd_gis_grid_clear (QdGisGrid *grid);

/* Both replace @path in one step. A GeoPackage keeps its other layers. */
gboolean qd_gis_write_geotiff (const QdGisRaster *raster, const char *path, GError **error);
gboolean qd_gis_write_lines (const QdGisLines *lines, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCrs, qd_crs_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdGisTable, qd_gis_table_free)
