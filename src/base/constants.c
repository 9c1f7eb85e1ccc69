/* FLA_ONE and its kin. */
#include "base/object.h"

#define CONSTANT(value)                                                                            \
    {                                                                                              \
        .m = 1, .n = 1, .seal = OBJECT_SEAL,                                                       \
        .base = &(Base){.datatype = FLA_CONSTANT,                                                  \
                        .m = 1,                                                                    \
                        .n = 1,                                                                    \
                        .rs = 1,                                                                   \
                        .cs = 1,                                                                   \
                        .extent = {1, 1},                                                          \
                        .buffer = &(Constant){{value, 0}, {(float)(value), 0}, (int)(value)}},     \
    }

FLA_Obj FLA_THREE = CONSTANT(3.0);
FLA_Obj FLA_TWO = CONSTANT(2.0);
FLA_Obj FLA_ONE = CONSTANT(1.0);
FLA_Obj FLA_ONE_HALF = CONSTANT(0.5);
FLA_Obj FLA_ZERO = CONSTANT(0.0);
FLA_Obj FLA_MINUS_ONE_HALF = CONSTANT(-0.5);
FLA_Obj FLA_MINUS_ONE = CONSTANT(-1.0);
FLA_Obj FLA_MINUS_TWO = CONSTANT(-2.0);
FLA_Obj FLA_MINUS_THREE = CONSTANT(-3.0);
