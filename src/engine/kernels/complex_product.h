/* C's own complex products, which recover infinities as its Annex G asks. They are compiled once,
 * so that all sets get the same bits from them. */
#ifndef MV2_ENGINE_KERNELS_COMPLEX_PRODUCT_H
#define MV2_ENGINE_KERNELS_COMPLEX_PRODUCT_H

#include "engine/kernels/elements.h"

c16_value mv2_c16_product(c16_value a, c16_value b);
c32_value mv2_c32_product(c32_value a, c32_value b);
c64_value mv2_c64_product(c64_value a, c64_value b);
c128_value mv2_c128_product(c128_value a, c128_value b);
cquad_value mv2_cquad_product(cquad_value a, cquad_value b);

#endif
