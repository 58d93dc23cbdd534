#include "qd-flow-beside.h"

#include "qd-flow-file.h"

/* NEMO's grid_T, grid_U and the like hold results. */
#define GRID_NAMES "(grid(?!_?[TUVW](\\b|_))|grd|mask|mesh|static|domain|coord).*\\.nc4?$"

/* More files than this that are named like a grid's are not looked into. */
#define MAX_GRIDS 12

/* Whether two names differ only as u does from v, wherever they differ. */
static gboolean
are_partners (const char *u, const char *v)
{
  static const char *const words[][2] = { { "u", "v" },
                                          { "x", "y" },
                                          { "east", "north" },
                                          { "zonal", "meridional" },
                                          { "zocrtx", "mecrty" } };

  for (; *u == *v; u++, v++)
    if (*u == '\0')
      return TRUE;
  for (guint w = 0; w < G_N_ELEMENTS (words); w++)
    if (g_ascii_strncasecmp (u, words[w][0], strlen (words[w][0])) == 0
        && g_ascii_strncasecmp (v, words[w][1], strlen (words[w][1])) == 0)
      return are_partners (u + strlen (words[w][0]), v + strlen (words[w][1]));
  return FALSE;
}

/* The other files in the folder of @path that are not among @known. */
static GPtrArray *
list_neighbours (const char *path, GPtrArray *known)
{
  g_autofree char *folder = g_path_get_dirname (path), *own = g_path_get_basename (path);
  g_autofree char *prefix = g_str_has_suffix (path, own)
                                ? g_strndup (path, strlen (path) - strlen (own))
                                : g_strconcat (folder, "/", NULL);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  GPtrArray *neighbours = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    {
      g_autofree char *neighbour = g_strconcat (prefix, name, NULL);

      if (!g_ptr_array_find_with_equal_func (known, neighbour, g_str_equal, NULL))
        g_ptr_array_add (neighbours, g_steal_pointer (&neighbour));
    }
  return neighbours;
}

static QdFlowFileSummary
summarise (const char *path, const QdFlowReadParams *params)
{
  QdFlowFileSummary summary = { 0 };

  qd_flow_file_summarise (path, params, &summary);
  return summary;
}

/* The component that none of @paths has, while some have the other; or else -1. */
static int
find_lacking (GStrv paths, const QdFlowReadParams *params)
{
  gboolean has[2] = { FALSE, FALSE };

  for (; *paths != NULL && !(has[0] && has[1]); paths++)
    {
      const QdFlowFileSummary summary = summarise (*paths, params);

      has[0] |= summary.has[0];
      has[1] |= summary.has[1];
    }
  return has[0] == has[1] ? -1 : has[0];
}

/* The file whose name matches @path and that has the @lacking component, or NULL. */
static char *
find_partner (const char *path,
              int lacking,
              const GPtrArray *neighbours,
              const QdFlowReadParams *params)
{
  for (guint i = 0; i < neighbours->len; i++)
    {
      const char *other = neighbours->pdata[i];

      if ((lacking == 1 ? are_partners (path, other) : are_partners (other, path))
          && summarise (other, params).has[lacking])
        return g_strdup (other);
    }
  return NULL;
}

static gboolean
opens (const char *const part[2],
       const GPtrArray *grids,
       const QdFlowReadParams *params,
       QdJob *job)
{
  g_autoptr (QdFlowFile) file =
      qd_flow_file_open (part, grids, params, NULL, NULL, &(QdFlowMetadata *){ NULL }, job, NULL);

  return file != NULL;
}

/* NULL unless @part opens with just one of the grid files whose names match @pattern. */
static char *
find_grid (const char *const part[2],
           const char *pattern,
           const GPtrArray *neighbours,
           const QdFlowReadParams *params,
           QdJob *job)
{
  g_autoptr (GPtrArray) grids = g_ptr_array_new ();
  const char *found = NULL;

  for (guint i = 0, n = 0; i < neighbours->len && n < MAX_GRIDS; i++)
    {
      g_autofree char *name = g_path_get_basename (neighbours->pdata[i]);

      if (!g_regex_match_simple (pattern, name, G_REGEX_CASELESS, 0))
        continue;

      n++;
      g_ptr_array_set_size (grids, 0);
      g_ptr_array_add (grids, neighbours->pdata[i]);
      if (!summarise (neighbours->pdata[i], params).is_grid || !opens (part, grids, params, job))
        continue;
      if (found != NULL)
        return NULL;
      found = neighbours->pdata[i];
    }
  return g_strdup (found);
}

GStrv
qd_flow_look_beside (const QdFlowSeries *series, const QdFlowReadParams *params, QdJob *job)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE),
                        neighbours = NULL;
  const guint n_given = g_strv_length (series->paths);
  const int lacking = find_lacking (series->paths, params);
  const char *part[2] = { series->paths[0] };
  char *found;

  for (guint i = 0; i < n_given; i++)
    g_ptr_array_add (paths, g_strdup (series->paths[i]));

  neighbours = list_neighbours (series->paths[0], paths);
  for (guint i = 0; i < n_given && lacking >= 0 && !qd_job_check_cancelled (job, NULL); i++)
    if ((found = find_partner (series->paths[i], lacking, neighbours, params)) != NULL)
      g_ptr_array_add (paths, found);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *mesh = qd_flow_dup_schism_mesh_path (paths->pdata[i]);

      if (mesh != NULL && g_ptr_array_find_with_equal_func (neighbours, mesh, g_str_equal, NULL))
        g_ptr_array_add (paths, g_steal_pointer (&mesh));
    }

  /* The grid is tried with the first file, and its partner if it has one. They may open without it,
   * but lack the land and the cells' sizes. Of NEMO's several grid files, the mesh mask has all. */
  for (guint i = 1; i < paths->len && part[1] == NULL; i++)
    if (are_partners (paths->pdata[0], paths->pdata[i]))
      part[1] = paths->pdata[i];
    else if (are_partners (paths->pdata[i], paths->pdata[0]))
      memcpy (part, (const char *[]){ paths->pdata[i], paths->pdata[0] }, sizeof part);
  if (series->grid_paths->len == 0
      && ((found = find_grid (part, "mesh_?mask.*\\.nc4?$", neighbours, params, job)) != NULL
          || (found = find_grid (part, GRID_NAMES, neighbours, params, job)) != NULL))
    g_ptr_array_add (paths, found);

  return paths->len > n_given ? (GStrv) g_ptr_array_free (g_steal_pointer (&paths), FALSE) : NULL;
}
