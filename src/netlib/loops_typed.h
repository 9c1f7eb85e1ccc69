/* The loops of loops.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

#define FROM(A, i, j) shifted(A, i, j, sizeof(REAL))

/* Each of these builds on those before it. */
#include "netlib/loops/numbers_typed.h"

#include "netlib/loops/products_typed.h"

#include "netlib/loops/panels_typed.h"

#include "netlib/loops/triangles_typed.h"

#include "netlib/loops/hermitian_typed.h"
#include "netlib/loops/lu_typed.h"
#include "netlib/loops/qr_typed.h"

#undef FROM
#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
