/* The window on the Kriging pane, for the tests of what that does. */

#pragma once

#include "qd-kriging-model.h"
#include "qd-window-driver.h"

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
} Fixture;

/* In a folder of the test's own, on the example with a small grid. */
void qd_pane_test_add (const char *path, void (*test) (Fixture *fixture, gconstpointer data));

/* Each waits for the result, and fails on an error. */
const QdKrigingResult *wait_for_result (Fixture *fixture);
const QdKrigingResult *set (Fixture *fixture, const char *name, const char *text);

const QdKrigingFigure *get_figure (Fixture *fixture);
const QdKrigingAnalysis *get_analysis (Fixture *fixture);

/* Starts to open a table. */
void open_text (Fixture *fixture, const char *text);

/* Opens 64 samples of “zinc” on a square of 700 with a “height”, and an “error”. */
void open_field (Fixture *fixture);

/* The window's file @name has the same bytes as the one that its copied command writes. Returns the
 * command. */
char *assert_command_exports_the_same (Fixture *fixture, const char *name);

/* Exports a file, and returns what is in it. */
char *export(Fixture *fixture, const char *name);

/* Saves a workspace, goes to the example, moves the test's files, and opens it from there. */
void reopen_elsewhere (Fixture *fixture);
