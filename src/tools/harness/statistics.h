/* Summaries of timings. No `count` is 0. */
#ifndef MV2_TOOLS_HARNESS_STATISTICS_H
#define MV2_TOOLS_HARNESS_STATISTICS_H

#include <stddef.h>

/* A sorted copy, to be released with free(). */
double *mv2_sorted(const double *values, size_t count);

/* The least value that at least `percent` of all do not exceed. */
double mv2_percentile(const double *sorted, size_t count, double percent);

double mv2_median(const double *values, size_t count);
double mv2_mean(const double *values, size_t count);

typedef struct mv2_ratio {
    double value;
    double noise; /* half the width of its 95% confidence interval; infinite with few rounds */
} mv2_ratio_t;

enum { MV2_MIN_ROUNDS = 5 };

/* Of `times` to `base`, which were taken in turn, `burst` calls a round. It is the median over the
 * rounds, so what slows both alike cancels, and a disturbed round does not count. */
mv2_ratio_t mv2_compare(const double *times, const double *base, size_t count, size_t burst);

#endif
