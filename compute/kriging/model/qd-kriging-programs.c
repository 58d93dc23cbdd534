#include "qd-kriging-programs.h"

const QdProgram qd_kriging_program = { "kriging", .needs_double = TRUE };
const QdProgram qd_kriging_global_program = { "kriging-global", .needs_double = TRUE };
const QdProgram qd_kriging_patch_program = { "kriging-patches", .needs_double = TRUE };
const QdProgram qd_kriging_single_program = { "kriging-single" };
const QdProgram qd_simulation_program = { "kriging-simulate", .needs_double = TRUE };
