#include "qd-subjects.h"

#define IMAGE(op)                                                                                  \
  "image", op " u8 4096", op " u8 * no overlap", op " u8 4096*", N_ ("Pixels"), 1,                 \
      QD_ARITHMETIC_BYTE

const QdSubject qd_subjects[] = {
  /* A cell's search, its 16 covariances and its substitution, and an eighth of a factorisation. */
  { "kriging", N_ ("Kriging"), "kriging", "5000 samples", "5000 samples?(, *x* cells)",
    "5000 samples?(, no sharing|, split by rows|, single|, pageable)", N_ ("Cells"), 16,
    QD_ARITHMETIC_DOUBLE, 1500, 16, 16 },
  { "sharpen", N_ ("Sharpen"), IMAGE ("sharpen"), 12, 2, 1 },
  { "median3", N_ ("Median 3 × 3"), IMAGE ("median:3"), 22, 2, 1 },
  { "median7", N_ ("Median 7 × 7"), IMAGE ("median:7"), 156, 2, 1 },
  { "search", N_ ("Text search"), "search", "1000000 lines", "* lines", "1000000 lines*",
    N_ ("Bytes"), 1, QD_ARITHMETIC_BYTE, 4, 1, 1 },
  { "frames", N_ ("Frame check"), "telemetry", "frame-check", "frame-check?(/batch-*)",
    "frame-check?(/streams-*|, pageable)", N_ ("Frames"), 898, QD_ARITHMETIC_BYTE, 2 * 898, 898,
    898 },
  /* Each of 467 fields is shifted, masked and stored in 8 bytes. */
  { "parameters", N_ ("Parameter extraction"), "telemetry", "parameters",
    "parameters/batch-+([0-9])", "parameters?(/streams-*|/batch-32768/*|, pageable)",
    N_ ("Packets"), 390, QD_ARITHMETIC_DOUBLE, 3 * 467, 390 + 8 * 467, 8 * 467 },
  /* Sixty steps, each with two interpolations of the field. */
  { "lic", N_ ("Ocean flow (LIC)"), "flow", "exact 1920x1080 one pass", "exact * still",
    "@(exact|fast) 1920x1080 one pass*", N_ ("Pixels"), 4, QD_ARITHMETIC_FLOAT, 60 * 55, 5, 4 },
  { "schedule", N_ ("Batch scheduling"), "schedule", .switches = "simulation 2000x9 *" },
  { NULL },
};

const QdSubject *
qd_subjects_find (const char *name)
{
  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    if (g_str_equal (subject->name, name))
      return subject;
  return NULL;
}
