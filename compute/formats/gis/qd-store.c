#include "qd-store.h"

/* A bulletin's heading may come before the first message. */
#define GRIB_HEADING_BYTES 256

gboolean
qd_grib_sniff (const guint8 *head, gsize size)
{
  const guint8 *mark = memmem (head, MIN (size, GRIB_HEADING_BYTES), "GRIB", 4);

  return mark != NULL && mark + 8 <= head + size && (mark[7] == 1 || mark[7] == 2);
}

gboolean
qd_is_zarr (const char *path)
{
  static const char *const markers[] = { ".zgroup", ".zarray", ".zmetadata", "zarr.json" };

  for (guint i = 0; i < G_N_ELEMENTS (markers); i++)
    {
      g_autofree char *marker = g_build_filename (path, markers[i], NULL);

      if (g_file_test (marker, G_FILE_TEST_EXISTS))
        return TRUE;
    }
  return FALSE;
}

static void
free_array (gpointer data)
{
  g_autofree QdStoreArray *array = data;

  g_free (array->name);
  g_datalist_clear (&array->attributes);
  for (int i = 0; i < array->n_dims; i++)
    g_free (array->dim_names[i]);
  array->free_source (array->source);
}

QdStore *
qd_store_new (gpointer dataset, GDestroyNotify close)
{
  const QdStore store = { NULL, g_ptr_array_new_with_free_func (free_array), dataset, close };

  return g_memdup2 (&store, sizeof store);
}

void
qd_store_free (QdStore *store)
{
  g_datalist_clear (&store->attributes);
  g_ptr_array_unref (store->arrays);
  store->close (store->dataset);
  g_free (store);
}

QdStoreArray *
qd_store_add_array (QdStore *store, const char *name)
{
  QdStoreArray *array = g_new0 (QdStoreArray, 1);

  array->name = g_utf8_make_valid (name, -1);
  g_ptr_array_add (store->arrays, array);
  return array;
}

void
qd_store_add_dim (QdStoreArray *array, const char *name, gsize length)
{
  array->dim_names[array->n_dims] = g_utf8_make_valid (name, -1);
  array->lengths[array->n_dims++] = length;
}

void
qd_store_set_text (GData **attributes, const char *name, const char *text)
{
  g_autofree char *key = g_ascii_strdown (name, -1);

  if (text != NULL && *text != '\0')
    g_datalist_set_data_full (attributes, key, g_strdup (text), g_free);
}

void
qd_store_set_number (GData **attributes, const char *name, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  qd_store_set_text (attributes, name, g_ascii_dtostr (text, sizeof text, number));
}

const char *
qd_store_get_text (GData *attributes, const char *name)
{
  g_autofree char *key = g_ascii_strdown (name, -1);

  return g_datalist_get_data (&attributes, key);
}
