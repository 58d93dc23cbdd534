/* Reads NetCDF variables and their attributes, with the CF rules for missing and packed values. */

#pragma once

#include "qd-netcdf-file.h"

#define QD_VARIABLE_MAX_DIMS 8
#define QD_VARIABLE_MAX_FILLS 8

typedef struct
{
  int file, id;
  char *name;
  nc_type type;
  int n_dims;
  int dims[QD_VARIABLE_MAX_DIMS];
  size_t lengths[QD_VARIABLE_MAX_DIMS];
  char *dim_names[QD_VARIABLE_MAX_DIMS];
  gboolean is_borrowed; /* from a grid file, with its dimensions numbered as the borrower's */
} QdVariable;

/* The numeric variables of a file and of its groups. */
GPtrArray *qd_netcdf_list_variables (int file);

void qd_netcdf_add_copy (GPtrArray *variables, const QdVariable *variable);

/* NULL if there is none. Names match in any case, though the exact spelling comes first. */
const QdVariable *qd_netcdf_find_variable (const GPtrArray *variables, const char *name);

/* Any variable of that name, also one of text. Only the attributes of @holder can be read. */
gboolean qd_netcdf_find_holder (int file, const char *name, QdVariable *holder);

/* The rows of a table of characters; NULL unless the file has one of that name with @n_rows. */
GStrv qd_netcdf_read_texts (int file, const char *name, gsize n_rows);

/* A text attribute as trimmed UTF-8, or NULL. Attribute names match in any case. */
char *qd_variable_dup_text (const QdVariable *variable, const char *attribute);
char *qd_variable_dup_units (const QdVariable *variable);

/* Whether a text attribute is one of the space-separated @words. */
gboolean qd_variable_text_is (const QdVariable *variable, const char *attribute, const char *words);

/* Returns how many numbers the attribute has, or 0 if they are more than @room. */
gsize qd_variable_get_numbers (const QdVariable *variable,
                               const char *attribute,
                               double *numbers,
                               gsize room);

/* An attribute that is one number, or else @fallback. */
double qd_variable_get_number (const QdVariable *variable, const char *attribute, double fallback);

/* Whether an attribute such as "coordinates" has @name among its own. */
gboolean qd_variable_lists (const QdVariable *variable, const char *attribute, const char *name);

/* The position of @dim among the variable's dimensions, or -1. */
int qd_variable_find_dim (const QdVariable *variable, int dim);

/* A block of unpacked values, NaN where missing. Coordinates are read without @has_range, because
 * tools that cut or shift an axis leave its valid range stale. */
double *qd_variable_read (const QdVariable *variable,
                          const size_t *start,
                          const size_t *count,
                          gboolean has_range,
                          int threads,
                          GError **error);

/* All values, whatever their valid range. */
double *qd_variable_read_coordinate (const QdVariable *variable, GError **error);
