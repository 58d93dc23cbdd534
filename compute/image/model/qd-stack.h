/* An image file as a list of planes, which are read when they are wanted. A plain picture is a
 * stack of one. It is an atomic reference-counted box, and safe on any thread. */

#pragma once

#include "qd-input.h"
#include "qd-pixels.h"

#define QD_MAX_AXES 8

typedef struct _QdImageFormat QdImageFormat;
typedef struct _QdCompanions QdCompanions;

typedef enum
{
  QD_PALETTE_VALUES,
  QD_PALETTE_COLORS,
} QdPaletteUse;

/* The user's answers about a file. */
typedef struct
{
  int palette; /* a QdPaletteUse, or QD_PARAM_UNSET for values, but colours in a PNG that is no map
                */
  gboolean pages_only;
} QdReadOptions;

typedef struct
{
  char name; /* T for time, Z for slices, C for channels, I for pages of no known meaning */
  guint length;
} QdAxis;

typedef struct
{
  guint n_planes;
  QdAxis axes[QD_MAX_AXES]; /* along which the planes lie, the slowest first; none for one plane */
  guint n_axes;
  gboolean is_mixed;          /* its planes differ in size or type */
  gboolean holds_intensities; /* it has a microscopist's description: ImageJ's or OME's */
  double n_samples;           /* of all planes; 0 if there is one */
  guint n_overviews;          /* smaller copies, which are not planes */
  QdCompanions *companions;   /* the files beside it, or NULL */

  /* Of an animated PNG. */
  GArray *delays;     /* guint32: each frame's numerator and denominator; otherwise NULL */
  guint32 n_plays;    /* 0 for ever */
  gboolean has_still; /* the first plane is for viewers that do not animate */

  /* For the formats. */
  char *path;
  QdReadOptions options;
  const QdImageFormat *format;
  QdInput *input; /* whose descriptor the source reads through; or else these bytes */
  GBytes *bytes;
  QdTagSource source;
  gpointer reader;
  GDestroyNotify reader_free;

  GMutex lock; /* guards the reader and these */
  QdPixels *latest;
  guint latest_index;
} QdStack;

/* Reads the usual plane too, so that a bad file fails here. */
QdStack *qd_stack_open (const char *path, QdReadOptions options, QdJob *job, GError **error);

/* Of that one plane, which it takes over. */
QdStack *qd_stack_new (QdPixels *pixels);

QdStack *qd_stack_ref (QdStack *stack);
void qd_stack_unref (QdStack *stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdStack, qd_stack_unref)

QdPixels *qd_stack_read (QdStack *stack, guint index, QdJob *job, GError **error);

/* The one to show first: the middle slice, as the first is often empty. */
guint qd_stack_get_usual_plane (const QdStack *stack);

/* For a format's reader. An axis of length 1 is left out. */
void qd_stack_add_axis (QdStack *stack, char name, guint length);

/* "TZYX", with an S at the end where a pixel of @plane has several samples. */
char *qd_stack_format_axes (const QdStack *stack, const QdPixels *plane);

/* "12 time points × 41 slices" and "Time point 3 of 12, slice 7 of 41"; empty for one plane. */
char *qd_stack_describe (const QdStack *stack);
char *qd_stack_describe_plane (const QdStack *stack, guint index);
