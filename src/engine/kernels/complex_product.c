#include "engine/kernels/complex_product.h"

#define PRODUCT(T, type)                                  \
    T##_value mv2_##T##_product(T##_value a, T##_value b) \
    {                                                     \
        union {                                           \
            T##_value parts;                              \
            type number;                                  \
        } left = {a}, right = {b};                        \
        left.number *= right.number;                      \
        return left.parts;                                \
    }

PRODUCT(c16, float _Complex)
PRODUCT(c32, float _Complex)
PRODUCT(c64, double _Complex)
PRODUCT(c128, long double _Complex)
#if LDBL_MANT_DIG == 113
PRODUCT(cquad, long double _Complex)
#elif defined __clang__
PRODUCT(cquad, __float128 _Complex)
#else
PRODUCT(cquad, _Float128 _Complex)
#endif
