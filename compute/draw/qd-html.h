/* A report as one HTML file that needs nothing else. All text that it is given stays text. */

#pragma once

#include "qd-figure.h"

typedef struct _QdHtml QdHtml;

/* @title is also the page's heading. */
QdHtml *qd_html_new (const char *title);
void qd_html_free (QdHtml *html);

/* Ends the page. */
gboolean qd_html_write (QdHtml *html, const char *path, GError **error);

gsize qd_html_get_size (const QdHtml *html);

/* An @element is a tag, with any attributes after it. */
void qd_html_add (QdHtml *html, const char *element, const char *text);
void qd_html_add_printf (QdHtml *html, const char *element, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void qd_html_begin (QdHtml *html, const char *element);
void qd_html_end (QdHtml *html);

/* Elements that the page's style knows. What is in a row stands side by side. */
#define QD_HTML_ROW "div class=\"row\""
#define QD_HTML_COMMAND "p class=\"command\""
#define QD_HTML_ASIDE "p class=\"aside\""

/* @alignments has l or r for each column. @headings may be NULL, and so may a cell. */
void qd_html_begin_table (QdHtml *html, const char *alignments, const char *const *headings);
void qd_html_add_cells (QdHtml *html, const char *const *cells);

#define QD_HTML_CELLS(...) ((const char *[]){ __VA_ARGS__ })
#define QD_HTML_ADD_ROW(html, ...) qd_html_add_cells (html, QD_HTML_CELLS (__VA_ARGS__))

/* Draws as qd_figure_save () does. */
gboolean qd_html_add_figure (QdHtml *html,
                             const char *description,
                             QdSize size,
                             double scale,
                             QdDrawFunc draw,
                             gpointer data,
                             QdJob *job,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdHtml, qd_html_free)
