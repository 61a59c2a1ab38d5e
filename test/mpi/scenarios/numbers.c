/* Reductions at the edges of their types. */
#include "mpi/scenarios/scenario.h"

#include <math.h>

/* An IEEE quad has the size of a long double, and another format. */
static void quad_precision(void)
{
#if defined MPI_REAL16 && defined __SIZEOF_FLOAT128__
    const __float128 own = rank + 1.5, pair[2] = {own, -own};
    const __float128 sum = ranks * (ranks + 2) / 2.0;
    __float128 totals[2];

    witness_begin();
    MPI_Allreduce(&own, totals, 1, MPI_REAL16, MPI_SUM, MPI_COMM_WORLD);
    expect_served();
    if (totals[0] != sum) {
        fail("the sum of MPI_REAL16 is %g", (double)totals[0]);
    }
    witness_begin();
    MPI_Allreduce(pair, totals, 2, MPI_REAL16, MPI_MAX, MPI_COMM_WORLD);
    expect_served();
    if (totals[0] != ranks + 0.5 || totals[1] != -1.5) {
        fail("the maxima of MPI_REAL16 are %g and %g", (double)totals[0], (double)totals[1]);
    }
#endif
}

/* Enough elements for a vector loop and for its remainder. */
#define INFINITE_PRODUCT(name, real, handle)                                                   \
    static void name(void)                                                                     \
    {                                                                                          \
        real values[37][2];                                                                    \
        for (int i = 0; i < 37; i++) {                                                         \
            values[i][0] = i % ranks == rank ? INFINITY : 1;                                   \
            values[i][1] = i % ranks == rank ? INFINITY : 0;                                   \
        }                                                                                      \
        witness_begin();                                                                       \
        MPI_Allreduce(MPI_IN_PLACE, values, 37, handle, MPI_PROD, MPI_COMM_WORLD);             \
        expect_served();                                                                       \
        for (int i = 0; i < 37; i++) {                                                         \
            if (values[i][0] != INFINITY || values[i][1] != INFINITY) {                        \
                fail("product %d is (%g, %g)", i, (double)values[i][0], (double)values[i][1]); \
            }                                                                                  \
        }                                                                                      \
    }

INFINITE_PRODUCT(infinite_float_product, float, MPI_C_FLOAT_COMPLEX)
INFINITE_PRODUCT(infinite_double_product, double, MPI_C_DOUBLE_COMPLEX)
INFINITE_PRODUCT(infinite_long_double_product, long double, MPI_C_LONG_DOUBLE_COMPLEX)

const scenario_t number_scenarios[] = {
    SCENARIO(quad_precision),
    SCENARIO(infinite_float_product),
    SCENARIO(infinite_double_product),
    SCENARIO(infinite_long_double_product),
    {0},
};
