/* Loads a heavy library on first use, so that the programs start quickly, and start without it.
 *
 * List the functions once, with the library's own header included, and call them through a table:
 *
 *   #define ZLIB_FUNCTIONS(X) X (deflateEnd) X (crc32)
 *   static struct { ZLIB_FUNCTIONS (QD_LIBRARY_POINTER) } zlib;
 *   static QdLibrary library = { "libz.so.1", ZLIB_FUNCTIONS (QD_LIBRARY_NAME), &zlib };
 */

#pragma once

#include "qd-base.h"

#define QD_LIBRARY_POINTER(function) __typeof__ (function) *(function);
#define QD_LIBRARY_NAME(function) G_STRINGIFY (function) " "

typedef struct
{
  const char *file;
  const char *names; /* each followed by a space */
  gpointer table;    /* a struct of function pointers, in the order of the names */

  /* The rest is optional. */
  const char *failure; /* an untranslated message, with %s for the loader's reason */
  gboolean is_global;  /* lets a preloaded tool, such as Oclgrind, take the calls */
  gboolean (*check_memory) (GError **error); /* before loading */
  gboolean (*start) (GError **error);        /* after loading */

  /*< private >*/
  GMutex lock;
  gpointer module;
} QdLibrary;

/* Fills in the table. After the first success this does nothing. Safe on any thread. */
gboolean qd_library_load (QdLibrary *library, GError **error);

/* A function that the loaded @library, or one that it links to, may lack. NULL if it does. */
gpointer qd_library_find_optional (const QdLibrary *library, const char *name);
