/* The two steps that can run on any lane of a job. On a device each is cut into chunks that take
 * turns on several streams, so that copies and kernels overlap. */

#pragma once

#include "qd-job.h"
#include "qd-telemetry-dsp.h"

extern const QdProgram qd_telemetry_program;

typedef enum
{
  QD_SHAPE_AUTO,
  QD_SHAPE_PARAMETER, /* a thread for each parameter of each packet */
  QD_SHAPE_PACKET,
} QdLaunchShape;

/* Zeros choose what the benchmark found fastest. */
typedef struct
{
  guint n_streams;
  gsize chunk_bytes; /* copied in the busier direction */
  QdLaunchShape shape;
} QdDeviceTuning;

typedef struct
{
  QdFrameFormat format;
  const guint8 *frames;
  gsize n_frames;
  QdFrameHeader *headers;
  const QdParityTable *parities; /* lasts as long as the process; NULL without Reed-Solomon */
  QdDeviceTuning tuning;
} QdFrameWork;

/* Where a part of an extraction starts in each array. It ends where the next starts. */
typedef struct
{
  guint32 byte, packet, block, value;
} QdPartStart;

typedef struct
{
  QdExtraction arrays;
  const QdPacketBlock *blocks;
  const QdPartStart *parts; /* one more than there are parts */
  gsize n_parts, n_ops, n_numbers;
  guint64 ops_stamp, numbers_stamp;
  QdDeviceTuning tuning;
} QdExtractionWork;

/* Checks the CRC of each frame, parses its header and finds its codewords with errors. */
gboolean qd_frame_work_run (QdFrameWork *work, QdJob *job, GError **error);

gboolean qd_extraction_work_run (QdExtractionWork *work, QdJob *job, GError **error);

/* For a caller that does more with each part: the work without its functions, and the device's
 * routine. */
QdWork qd_extraction_describe (gsize n_parts, gsize n_bytes, gsize n_values);
gboolean qd_extraction_run_on_device (const QdExtractionWork *work,
                                      QdQueue *queue,
                                      QdRange parts,
                                      GError **error);

/* The @usual size of a tile, or all the units if they are too little work to share. */
gsize qd_choose_tile (gsize usual, gsize n_units, double cpu_ns);

/* A step that stays on the CPU: calls @loop's body for @n_units on the job's threads. */
gboolean qd_host_loop_run (const QdLoop *loop,
                           gsize n_units,
                           double cpu_ns,
                           gpointer data,
                           QdJob *job,
                           GError **error);

/* Memory from the job that grows as needed. Its contents are lost when it does. */
typedef struct
{
  gpointer memory;
  gsize capacity;
} QdJobBuffer;

gboolean qd_job_buffer_reserve (QdJobBuffer *reserve, gsize size, QdJob *job, GError **error);
