/* Calibration formulas and algorithms, in reverse Polish notation. They are always evaluated on the
 * CPU, so that every backend gives the same bits. */

#pragma once

#include "qd-base.h"

#define QD_MAX_OPERANDS 16

typedef struct _QdParameter QdParameter;
typedef struct _QdOperator QdOperator;

/* It applies an operation, or pushes a parameter, the raw value or else the constant value. */
typedef struct
{
  double value;
  gboolean is_raw_value; /* of the parameter being calibrated */
  const QdParameter *parameter;
  gboolean uses_raw;
  const QdOperator *operation;
} QdFormulaStep;

/* Of QdFormulaStep. */
typedef GArray QdFormula;

QdFormula *qd_formula_new (void);

/* By its name in XTCE; NULL if there is none. */
const QdOperator *qd_operator_find (const char *name);

/* NULL if the steps leave exactly one value, and never too few or too many on the way. */
const char *qd_formula_find_problem (const QdFormula *formula);

/* Reads the usual notation, with x for the raw value. */
QdFormula *qd_formula_parse (const char *text, GError **error);

/* The steps that name a parameter. */
guint qd_formula_count_operands (const QdFormula *formula);

/* @operands are the values of those steps, in order. A result that is not finite is NaN. */
double qd_formula_evaluate (const QdFormula *formula, double raw, const double *operands);

/* The same text for equal formulas. */
char *qd_formula_to_key (const QdFormula *formula);

/* Degrees Celsius of a thermistor below a fixed resistor. @numbers are that resistor's ohms,
 * Steinhart and Hart's A, B and C, and the raw value of the supply. */
char *qd_thermistor_to_formula (const double *numbers);
