#include "qd-flow-video.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "qd-file.h"
#include "qd-memory-cap.h"

/* Players want even sides, and take an untagged video for whichever colour space they like. */
#define COMMON_OPTIONS                                                                             \
  "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709 -pix_fmt yuv420p "   \
  "-colorspace bt709 -color_primaries bt709 -color_trc bt709 "

typedef struct
{
  const char *name, *encoder, *options;
} Codec;

/* Left to itself, ffmpeg would make do with one that browsers do not play. */
static const Codec mp4 = { "H.264", "libx264",
                           "-crf 19 -preset faster -movflags +faststart -f mp4" };
static const Codec webm = { "VP9", "libvpx-vp9",
                            "-crf 30 -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f webm" };

/* ffmpeg writes straight into the unfinished output, which it has as this descriptor. */
#define TARGET_DESCRIPTOR 3
#define TARGET "file:/dev/fd/" G_STRINGIFY (TARGET_DESCRIPTOR)

#define MAX_LOG_BYTES 2000

struct _QdFlowVideo
{
  QdOutput *output;
  const Codec *codec;
  double frame_rate;
  char *path;
  GSubprocess *process;
  int input, log;
};

QdFlowVideo *
qd_flow_video_new (const char *path, double frame_rate, GError **error)
{
  g_autofree char *program = g_find_program_in_path ("ffmpeg");
  g_autoptr (QdFlowVideo) video = g_new (QdFlowVideo, 1);

  *video = (QdFlowVideo){ .frame_rate = frame_rate, g_strdup (path), .input = -1, .log = -1 };
  video->codec = qd_file_has_extension (path, ".webm") ? &webm : &mp4;
  if (program == NULL)
    return qd_fail_null (
        error, QD_ERROR_OUTPUT,
        _ ("A video needs the program ffmpeg, which was not found. Install it, or write numbered frames to a folder."));
  if (!qd_memory_cap_check_program (error))
    return NULL;
  video->output = qd_output_new (path, error);
  return video->output != NULL ? g_steal_pointer (&video) : NULL;
}

/* An encoder that is stuck would not notice that its input has ended. */
static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* The frames go through a socket, which unlike a pipe raises no signal if the encoder has died. */
static gboolean
start (QdFlowVideo *video, int width, int height, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *options = g_strdup_printf (
      "ffmpeg -v error -xerror -f rawvideo -pix_fmt %s -s %dx%d -r %ld/1000 -i - " COMMON_OPTIONS
      "-c:v %s %s -y " TARGET,
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? "bgr0" : "0rgb", width, height,
      lround (1000 * video->frame_rate), video->codec->encoder, video->codec->options);
  g_auto (GStrv) argv = g_strsplit (options, " ", -1);
  const int target = qd_output_get_descriptor (video->output, error);
  int ends[2];

  if (target < 0)
    return FALSE;
  if ((video->log = memfd_create ("log", MFD_CLOEXEC)) < 0
      || socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return qd_output_fail (video->path, g_strerror (errno), error);

  video->input = ends[0];
  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_take_stderr_fd (launcher, fcntl (video->log, F_DUPFD_CLOEXEC, 0));
  g_subprocess_launcher_take_fd (launcher, fcntl (target, F_DUPFD_CLOEXEC, 0), TARGET_DESCRIPTOR);
  video->process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  return video->process != NULL;
}

/* ffmpeg's own complaint may be only that it does not know one of the encoder's options. */
static gboolean
lacks_encoder (const QdFlowVideo *video, const char *log)
{
  g_autofree char *entry = g_strdup_printf (" %s ", video->codec->encoder), *list = NULL,
                  *banner = NULL;

  return strstr (log, "Unknown encoder") != NULL
         || (g_spawn_command_line_sync ("ffmpeg -encoders", &list, &banner, NULL, NULL)
             && *list != '\0' && strstr (list, entry) == NULL);
}

/* Before version 6.1, ffmpeg ends with success after failing to close its file, but it does name
 * the file. */
static gboolean
finish (QdFlowVideo *video, gboolean took_all, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = g_filename_display_name (video->path), *valid = NULL;
  g_autoptr (GString) reason = NULL;
  char log[MAX_LOG_BYTES + 1] = "";

  shutdown (video->input, SHUT_WR);
  if (!g_subprocess_wait (video->process, cancellable, error))
    return FALSE;

  reason = g_string_new (pread (video->log, log, MAX_LOG_BYTES, 0) > 0
                             ? g_strstrip (log)
                             : _ ("It ended without saying why."));
  if (g_string_replace (reason, TARGET, name, 0) == 0 && took_all
      && g_subprocess_get_successful (video->process))
    return TRUE;

  if (lacks_encoder (video, log))
    return qd_fail (
        error, QD_ERROR_OUTPUT,
        _ ("“%s” needs the %s encoder %s, which this ffmpeg lacks. Install an ffmpeg that has it, or choose another format."),
        name, video->codec->name, video->codec->encoder);

  valid = g_utf8_make_valid (reason->str, -1);
  return qd_fail (
      error, QD_ERROR_OUTPUT,
      qd_memory_is_capped ()
          ? _ ("ffmpeg could not make “%s”, perhaps because the limit on memory is too low: %s")
          : _ ("ffmpeg could not make “%s”: %s"),
      name, valid);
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
  return finish (video, TRUE, cancellable, error) && qd_output_commit (video->output, error);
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
  if (video->log >= 0)
    close (video->log);
  g_clear_pointer (&video->output, qd_output_free);
  g_free (video->path);
  g_free (video);
}
