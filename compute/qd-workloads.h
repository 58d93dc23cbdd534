/* The list of workloads. */

#pragma once

#include "qd-workload.h"

/* Ends with NULL. */
extern const QdWorkload *const qd_workloads[];

const QdWorkload *qd_workloads_find (const char *name);

/* The workload that recognises the file's content. Where several might, @preferred, which may be
 * NULL, wins; and it gets a file that none recognises, so that its reader can say what is wrong. */
const QdWorkload *
qd_workloads_sniff (const char *path, const QdWorkload *preferred, GError **error);
