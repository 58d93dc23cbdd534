#include "qd-bounding-box.h"

#include "qd-chunks.h"

static QdExtent
join (QdExtent a, QdExtent b)
{
  return (QdExtent){ MIN (a.x_min, b.x_min), MIN (a.y_min, b.y_min), MAX (a.x_max, b.x_max),
                     MAX (a.y_max, b.y_max) };
}

QdExtent
qd_bounding_box_widen (QdExtent box, guint n, int threads, QdPlaceGetter get, gconstpointer data)
{
  const QdChunks chunks = qd_chunks_cut (n, threads);
  QdExtent parts[QD_MAX_CHUNKS];

#pragma omp parallel for num_threads(chunks.threads)
  for (guint number = 0; number < chunks.n; number++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, number);
      QdExtent part = QD_EMPTY_BOX;
      QdCoordinates place;

      for (gsize i = chunk.first; i < chunk.end; i++)
        if (get (data, i, &place))
          part = join (part, (QdExtent){ place.x, place.y, place.x, place.y });
      parts[number] = part;
    }
  for (guint number = 0; number < chunks.n; number++)
    box = join (box, parts[number]);
  return box;
}

static gboolean
get_listed (gconstpointer places, guint i, QdCoordinates *place)
{
  *place = ((const QdCoordinates *) places)[i];
  return TRUE;
}

QdExtent
qd_bounding_box_find (const QdCoordinates *places, guint n)
{
  return qd_bounding_box_widen (QD_EMPTY_BOX, n, 1, get_listed, places);
}
