/* The Fortran symbols of each datatype. */
#include "netlib/netlib.h"
#include "netlib/routines.h"

#define CALL(routine) (&(Call){.type = DATATYPE, .name = LETTER routine, .status = FLA_SUCCESS})

#define DATATYPE    FLA_FLOAT
#define LETTER      "S"
#define TYPED(name) s##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_DOUBLE
#define LETTER      "D"
#define TYPED(name) d##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_COMPLEX
#define LETTER      "C"
#define TYPED(name) c##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_DOUBLE_COMPLEX
#define LETTER      "Z"
#define TYPED(name) z##name##_
#include "netlib/symbols_typed.h"
