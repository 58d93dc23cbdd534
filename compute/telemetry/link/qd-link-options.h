/* The link settings as a user gives them, in options or in a preset. A preset is a key file of
 * settings under the names of their options. */

#pragma once

#include "qd-link.h"
#include "qd-params.h"

#define QD_PRESET_EXTENSION ".link"

/* The functions below take the option rows of a struct that starts with one of these. */
typedef struct
{
  QdLink settings;                      /* as a request */
  char *ocf_channels, *packet_channels; /* as they were typed */

  /* A preset does not hold the rest. */
  gboolean fhec, ocf, fecf; /* short ways to switch these fields on */
  char *preset;
} QdLinkOptions;

/* Makes the request for detection. The preset, if any, fills in what the options leave open. */
gboolean qd_link_options_resolve (const QdLinkOptions *options,
                                  const QdParamTable *rows,
                                  QdLink *request,
                                  GError **error);

static inline gboolean
qd_preset_holds (const QdParamSpec *spec)
{
  return spec->offset < offsetof (QdLinkOptions, fhec);
}

char *qd_preset_format (const QdLink *link, const QdParamTable *rows);
gboolean qd_preset_sniff (const guint8 *head, gsize size);
