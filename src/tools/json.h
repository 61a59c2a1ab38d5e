#include "base/json.h" /* It has moved: include that one. */
