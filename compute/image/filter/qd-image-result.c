#include "qd-image-result.h"

#include "qd-filter-apply.h"

/* So that no plane has the noise of another under a nearby seed. */
#define PLANE_SEED_STEP 0x9E3779B9u

QdImagePlane *
qd_image_plane_new (QdImageReader *reader, guint index, QdNoise noise, QdJob *job, GError **error)
{
  g_autoptr (QdImagePlane) plane = g_atomic_rc_box_new (QdImagePlane);

  *plane = (QdImagePlane){ g_atomic_rc_box_acquire (reader),
                           &qd_image_reader_get_file (reader)->stack, index, noise };
  if ((plane->clean = qd_image_reader_read (reader, index, job, error)) == NULL)
    return NULL;
  noise.seed += index * PLANE_SEED_STEP;
  plane->noisy = noise.percent > 0 ? qd_pixels_add_noise (plane->clean, noise, job, error)
                                   : qd_pixels_ref (plane->clean);
  return plane->noisy != NULL ? g_steal_pointer (&plane) : NULL;
}

static void
plane_clear (gpointer data)
{
  QdImagePlane *plane = data;

  qd_image_reader_unref (plane->reader);
  g_clear_pointer (&plane->clean, qd_pixels_unref);
  g_clear_pointer (&plane->noisy, qd_pixels_unref);
}

void
qd_image_plane_unref (QdImagePlane *plane)
{
  g_atomic_rc_box_release_full (plane, plane_clear);
}

QdImageResult *
qd_image_result_new (QdImagePlane *input, const QdFilterChain *chain, QdJob *job, GError **error)
{
  QdImageResult result = { input, *chain, qd_filter_chain_apply (chain, input->noisy, job, error) };

  if (result.filtered == NULL)
    return NULL;
  g_atomic_rc_box_acquire (input);
  return g_atomic_rc_box_dup (sizeof result, &result);
}

static void
result_clear (gpointer result)
{
  qd_image_plane_unref (((QdImageResult *) result)->input);
  qd_pixels_unref (((QdImageResult *) result)->filtered);
}

void
qd_image_result_unref (QdImageResult *result)
{
  g_atomic_rc_box_release_full (result, result_clear);
}
