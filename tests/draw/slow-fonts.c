/* Preloaded into the command line, to hold back the threads in which Pango sorts fonts, as a busy
 * machine does. Pango goes on without them, so they pile up. */

#include <dlfcn.h>
#include <unistd.h>

#include <fontconfig/fontconfig.h>

__attribute__ ((visibility ("default"))) FcFontSet *
FcFontSetSort (FcConfig *config,
               FcFontSet **sets,
               int nsets,
               FcPattern *p,
               FcBool trim,
               FcCharSet **csp,
               FcResult *result)
{
  __typeof__ (&FcFontSetSort) sort = (__typeof__ (sort)) dlsym (RTLD_NEXT, "FcFontSetSort");

  usleep (300 * 1000);
  return sort (config, sets, nsets, p, trim, csp, result);
}
