/* Reads a Zarr store through GDAL's multidimensional interface. */

#include "qd-gdal.h"
#include "qd-store.h"

#define MAX_GROUP_DEPTH 8

static gboolean
fail_with_reason (GError **error)
{
  g_autofree char *reason = qd_gdal_take_message ();

  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("The Zarr store is damaged, or is of a kind that GDAL cannot read. %s"),
                  reason);
}

static gboolean
read_block (const QdStoreArray *array,
            const gsize *start,
            const gsize *count,
            double *values,
            GError **error)
{
  GDALExtendedDataTypeH doubles = gdal.GDALExtendedDataTypeCreate (GDT_Float64);
  const gboolean is_read = gdal.GDALMDArrayRead (array->source, (const GUInt64 *) start, count,
                                                 NULL, NULL, doubles, values, NULL, 0);

  gdal.GDALExtendedDataTypeRelease (doubles);
  return is_read || fail_with_reason (error);
}

/* Takes over the @n attributes of @found. */
static void
add_attributes (GData **attributes, GDALAttributeH *found, size_t n)
{
  for (size_t i = 0; i < n; i++)
    {
      char **items = gdal.GDALAttributeReadAsStringArray (found[i]);
      g_autofree char *text = items != NULL ? g_strjoinv (" ", items) : NULL;

      qd_store_set_text (attributes, gdal.GDALAttributeGetName (found[i]), text);
      gdal.CSLDestroy (items);
    }
  gdal.GDALReleaseAttributes (found, n);
}

/* GDAL takes these out of the attributes. Zarr's fill value is 0 unless the writer chose one, so a
 * stored zero that means zero is not missing. */
static void
restore_attributes (QdStoreArray *array)
{
  int has_scale, has_offset, has_fill;
  const double scale = gdal.GDALMDArrayGetScale (array->source, &has_scale),
               offset = gdal.GDALMDArrayGetOffset (array->source, &has_offset),
               fill = gdal.GDALMDArrayGetNoDataValueAsDouble (array->source, &has_fill);

  qd_store_set_text (&array->attributes, "units", gdal.GDALMDArrayGetUnit (array->source));
  if (has_scale)
    qd_store_set_number (&array->attributes, "scale_factor", scale);
  if (has_offset)
    qd_store_set_number (&array->attributes, "add_offset", offset);
  if (has_fill && (fill != 0 || offset != 0))
    qd_store_set_number (&array->attributes, "_FillValue", fill);
}

/* Takes over @source. */
static void
add_array (QdStore *store, const char *name, GDALMDArrayH source)
{
  GDALExtendedDataTypeH type = gdal.GDALMDArrayGetDataType (source);
  const GDALDataType number = gdal.GDALExtendedDataTypeGetNumericDataType (type);
  size_t n;
  GDALDimensionH *dims = gdal.GDALMDArrayGetDimensions (source, &n);
  const gboolean is_usable = number != GDT_Unknown && n <= QD_STORE_MAX_DIMS;
  QdStoreArray *array = is_usable ? qd_store_add_array (store, name) : NULL;
  GDALAttributeH *attributes;

  for (size_t i = 0; i < n && is_usable; i++)
    qd_store_add_dim (array, gdal.GDALDimensionGetName (dims[i]),
                      gdal.GDALDimensionGetSize (dims[i]));
  gdal.GDALReleaseDimensions (dims, n);
  gdal.GDALExtendedDataTypeRelease (type);
  if (!is_usable)
    {
      gdal.GDALMDArrayRelease (source);
      return;
    }

  array->is_integer = number != GDT_Float32 && number != GDT_Float64;
  array->is_float = number == GDT_Float32;
  array->read = read_block;
  array->source = source;
  array->free_source = (GDestroyNotify) gdal.GDALMDArrayRelease;
  attributes = gdal.GDALMDArrayGetAttributes (source, &n, NULL);
  add_attributes (&array->attributes, attributes, n);
  restore_attributes (array);
}

/* Takes over @group, which may be NULL. */
static void
add_group (QdStore *store, GDALGroupH group, int depth)
{
  char **arrays, **groups;
  GDALAttributeH *attributes;
  size_t n = 0;

  if (group == NULL)
    return;

  attributes = gdal.GDALGroupGetAttributes (group, &n, NULL);
  add_attributes (&store->attributes, attributes, n);
  arrays = gdal.GDALGroupGetMDArrayNames (group, NULL);
  for (char **name = arrays; name != NULL && *name != NULL; name++)
    {
      GDALMDArrayH array = gdal.GDALGroupOpenMDArray (group, *name, NULL);

      if (array != NULL)
        add_array (store, *name, array);
    }

  groups = depth < MAX_GROUP_DEPTH ? gdal.GDALGroupGetGroupNames (group, NULL) : NULL;
  for (char **name = groups; name != NULL && *name != NULL; name++)
    add_group (store, gdal.GDALGroupOpenGroup (group, *name, NULL), depth + 1);
  gdal.CSLDestroy (arrays);
  gdal.CSLDestroy (groups);
  gdal.GDALGroupRelease (group);
}

static gboolean
has_map (const QdStore *store)
{
  for (guint i = 0; i < store->arrays->len; i++)
    if (((const QdStoreArray *) store->arrays->pdata[i])->n_dims >= 2)
      return TRUE;
  return FALSE;
}

/* An array that GDAL cannot open, such as one of text, matters only if no map is left. */
QdStore *
qd_zarr_open (const char *path, GError **error)
{
  g_autoptr (QdStore) store = NULL;
  g_autofree char *marker = g_build_filename (path, "zarr.json", NULL);
  QdGdalDataset *dataset;

  if (!qd_gdal_load (error))
    return NULL;

  gdal.CPLErrorReset ();
  dataset = gdal.GDALOpenEx (path, GDAL_OF_MULTIDIM_RASTER | GDAL_OF_READONLY,
                             (const char *[]){ "Zarr", NULL }, NULL, NULL);
  if (dataset != NULL)
    {
      store = qd_store_new (dataset, qd_gdal_close);
      add_group (store, gdal.GDALDatasetGetRootGroup (dataset), 0);
    }
  if (store != NULL && has_map (store))
    return g_steal_pointer (&store);

  if (g_file_test (marker, G_FILE_TEST_EXISTS) && GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION (3, 8, 0))
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("A store of Zarr 3 needs GDAL 3.8 or later."));
  fail_with_reason (error);
  return NULL;
}
