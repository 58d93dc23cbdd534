#include "qd-flow-video.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "qd-file.h"

/* Players want even sides, and take an untagged video for whichever colour space they like. */
#define COMMON_OPTIONS                                                                             \
  "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709 -pix_fmt yuv420p "   \
  "-colorspace bt709 -color_primaries bt709 -color_trc bt709 "
#define MP4_OPTIONS "-crf 19 -preset faster -movflags +faststart -f mp4"
#define WEBM_OPTIONS "-crf 30 -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f webm"

struct _QdFlowVideo
{
  QdOutput *output;
  gboolean is_webm;
  double frame_rate;
  char *program;
  char *folder, *encoded, *log; /* temporary: an encoder must be able to seek */
  GSubprocess *process;
  int input;
};

QdFlowVideo *
qd_flow_video_new (const char *path, double frame_rate, GError **error)
{
  g_autoptr (QdFlowVideo) video = g_new (QdFlowVideo, 1);

  *video = (QdFlowVideo){ NULL, qd_file_has_extension (path, ".webm"), frame_rate,
                          g_find_program_in_path ("ffmpeg"), .input = -1 };
  if (video->program == NULL)
    return qd_fail_null (
        error, QD_ERROR_OUTPUT,
        _ ("A video needs the program ffmpeg, which was not found. Install it, or write numbered frames to a folder."));
  if ((video->output = qd_output_new (path, error)) == NULL
      || (video->folder = g_dir_make_tmp ("quadrant-video-XXXXXX", error)) == NULL)
    return NULL;

  video->encoded = g_build_filename (video->folder, "video", NULL);
  video->log = g_build_filename (video->folder, "log", NULL);
  return g_steal_pointer (&video);
}

/* The frames go through a socket, which unlike a pipe raises no signal if the encoder has died. */
static gboolean
start (QdFlowVideo *video, int width, int height, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *options = g_strdup_printf (
      "-v error -f rawvideo -pix_fmt %s -s %dx%d -r %ld/1000 -i - " COMMON_OPTIONS "%s",
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? "bgr0" : "0rgb", width, height,
      lround (1000 * video->frame_rate), video->is_webm ? WEBM_OPTIONS : MP4_OPTIONS);
  g_autofree char *target = g_strconcat ("file:", video->encoded, NULL);
  g_auto (GStrv) words = g_strsplit (options, " ", -1), argv = NULL;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("ffmpeg could not make the video: %s"),
                    g_strerror (errno));

  g_strv_builder_add (builder, video->program);
  g_strv_builder_addv (builder, (const char **) words);
  g_strv_builder_add (builder, target);
  argv = g_strv_builder_end (builder);

  video->input = ends[0];
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_set_stderr_file_path (launcher, video->log);
  video->process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  return video->process != NULL;
}

static gboolean
finish (QdFlowVideo *video, gboolean took_all, GCancellable *cancellable, GError **error)
{
  g_autofree char *log = NULL, *reason = NULL;

  shutdown (video->input, SHUT_WR);
  if (!g_subprocess_wait (video->process, cancellable, error))
    return FALSE;
  if (took_all && g_subprocess_get_successful (video->process))
    return TRUE;

  g_file_get_contents (video->log, &log, NULL, NULL);
  reason = g_utf8_make_valid (
      log != NULL && *g_strstrip (log) != '\0' ? log : _ ("It ended without saying why."), -1);
  return qd_fail (error, QD_ERROR_OUTPUT, _ ("ffmpeg could not make the video: %s"), reason);
}

gboolean
qd_flow_video_add (QdFlowVideo *video, cairo_surface_t *frame, GError **error)
{
  const int width = cairo_image_surface_get_width (frame),
            height = cairo_image_surface_get_height (frame);
  const guint8 *bytes = cairo_image_surface_get_data (frame),
               *end = bytes + (gsize) 4 * width * height;

  if (video->process == NULL && !start (video, width, height, error))
    return FALSE;

  while (bytes < end)
    {
      const gssize sent = send (video->input, bytes, end - bytes, MSG_NOSIGNAL);

      if (sent < 0 && errno != EINTR)
        return finish (video, FALSE, NULL, error);
      bytes += MAX (sent, 0);
    }
  return TRUE;
}

gboolean
qd_flow_video_commit (QdFlowVideo *video, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) encoded =
      finish (video, TRUE, cancellable, error) ? qd_file_read (video->encoded, error) : NULL;

  if (encoded == NULL)
    return FALSE;
  qd_output_write (video->output, g_bytes_get_data (encoded, NULL), g_bytes_get_size (encoded));
  return qd_output_commit (video->output, error);
}

void
qd_flow_video_free (QdFlowVideo *video)
{
  if (video->process != NULL)
    {
      g_subprocess_force_exit (video->process);
      g_subprocess_wait (video->process, NULL, NULL);
      g_object_unref (video->process);
    }
  if (video->input >= 0)
    close (video->input);
  if (video->folder != NULL)
    {
      g_unlink (video->encoded);
      g_unlink (video->log);
      g_rmdir (video->folder);
    }
  g_clear_pointer (&video->output, qd_output_free);
  g_free (video->program);
  g_free (video->folder);
  g_free (video->encoded);
  g_free (video->log);
  g_free (video);
}
