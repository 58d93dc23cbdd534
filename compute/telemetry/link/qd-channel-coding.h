/* Channel coding (CCSDS 131.0-B): the pseudo-randomizer, Reed-Solomon codes, and the error control
 * of AOS headers. */

#pragma once

#include "qd-frame-sync.h"

#define QD_FRAME_UNCORRECTABLE (-1)
#define QD_FRAME_HEADER_UNCORRECTABLE (-2)

/* Puts the coded frame at @position in @frame, which may be where it already is: aligned to a byte,
 * not inverted, and derandomized. */
void qd_link_unpack_frame (const QdLink *link,
                           const QdSync *sync,
                           QdFramePosition position,
                           guint8 *frame);

/* NULL for a link without Reed-Solomon. */
const QdParityTable *qd_link_get_parities (const QdLink *link);

/* Corrects the codewords that have a bit in @dirty_codewords, and then the header. Returns the
 * number of Reed-Solomon symbols corrected, or one of the negative values above. */
int qd_link_correct_frame (const QdLink *link, guint8 *frame, guint dirty_codewords);

/* Corrects an AOS header by its error control field. Returns the nibbles corrected; negative if
 * there are too many. */
int qd_link_correct_header (guint8 *frame);

/* For generated data: fills in the CRC and the parity of @frame, and randomizes it. */
void qd_link_encode_frame (const QdLink *link, guint8 *frame);
