#include "qd-gis-parts.h"

#include "qd-file.h"
#include "qd-text.h"

#define HEAD_BYTES 100
#define MAX_TEXT_BYTES (1 << 20)
#define DBF_HEAD_BYTES 32

static guint64
read_be (const guint8 *bytes, int n)
{
  return n == 0 ? 0 : read_be (bytes, n - 1) << 8 | bytes[n - 1];
}

static guint64
read_le (const guint8 *bytes, int n)
{
  return n == 0 ? 0 : read_le (bytes + 1, n - 1) << 8 | bytes[0];
}

/* The least size of a whole file with this @head. GDAL itself finds a short .shp or .shx. */
static guint64
get_declared_size (const char *path, const guint8 head[HEAD_BYTES])
{
  if (qd_file_has_extension (path, ".dbf"))
    return MAX (read_le (head + 8, 2) + read_le (head + 4, 4) * read_le (head + 10, 2),
                DBF_HEAD_BYTES);

  /* SQLite's count of pages holds if its two counts of changes agree. A size of 1 means 65,536. */
  if (memcmp (head, QD_SQLITE_MARK, strlen (QD_SQLITE_MARK)) == 0
      && read_be (head + 24, 4) == read_be (head + 92, 4))
    return read_be (head + 28, 4) * (read_be (head + 16, 2) == 1 ? 65536 : read_be (head + 16, 2));
  return 0;
}

/* GDAL would take well-known text that ends too soon for no coordinate system at all. */
static gboolean
has_open_brackets (GBytes *text)
{
  const char *characters = g_bytes_get_data (text, NULL);
  int depth = 0;

  for (gsize i = 0; i < g_bytes_get_size (text); i++)
    depth += (characters[i] == '[') - (characters[i] == ']');
  return depth > 0;
}

static gboolean
add_part (GHashTable *parts, const char *path, GError **error)
{
  const gboolean is_text = qd_file_has_extension (path, ".prj");
  g_autofree char *name = g_filename_display_basename (path);
  g_autoptr (QdInput) input = NULL;
  g_autoptr (GBytes) bytes = NULL;
  guint8 head[HEAD_BYTES] = { 0 };
  QdFileState state;

  if (!qd_file_state_note (&state, path, error) || (input = qd_input_open (path, error)) == NULL
      || (bytes = qd_input_read_head (input, is_text ? MAX_TEXT_BYTES : HEAD_BYTES, error)) == NULL)
    return FALSE;

  if (g_bytes_get_size (bytes) > 0)
    memcpy (head, g_bytes_get_data (bytes, NULL), MIN (g_bytes_get_size (bytes), HEAD_BYTES));
  if (state.size < get_declared_size (path, head) || (is_text && has_open_brackets (bytes)))
    {
      const QdLabel end = qd_label_count (state.size);

      /* The caller names the first part. */
      if (g_hash_table_size (parts) == 0)
        return qd_fail (error, QD_ERROR_INPUT,
                        _ ("The file is cut short: it ends at byte %s, before its data do."),
                        end.text);
      return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” is cut short: it ends at byte %s."), name,
                      end.text);
    }

  g_hash_table_insert (parts, g_strdup (path), g_memdup2 (&state, sizeof state));
  return TRUE;
}

GHashTable *
qd_gis_parts_note (const char *path, GError **error)
{
  static const char *const extensions[] = {
    "shx", "SHX", "dbf", "DBF", "prj", "PRJ", "cpg", "CPG"
  };
  g_autoptr (GHashTable) parts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && !add_part (parts, path, error))
    return NULL;

  for (guint i = 0; i < G_N_ELEMENTS (extensions) && qd_file_has_extension (path, ".shp"); i++)
    {
      g_autofree char *beside =
          g_strdup_printf ("%.*s%s", (int) (strlen (path) - strlen ("shp")), path, extensions[i]);

      if (g_file_test (beside, G_FILE_TEST_IS_REGULAR) && !add_part (parts, beside, error))
        return NULL;
    }
  return g_steal_pointer (&parts);
}

gboolean
qd_gis_parts_check (GHashTable *parts, GError **error)
{
  GHashTableIter iter;
  gpointer path, state;

  for (g_hash_table_iter_init (&iter, parts); g_hash_table_iter_next (&iter, &path, &state);)
    if (!qd_file_state_check (state, path, error))
      return FALSE;
  return TRUE;
}
