/* The selector as libFuzzer calls it. CMakeLists.txt says how to run that. */
#ifndef MV2_TEST_SELECT_FUZZ_TARGET_H
#define MV2_TEST_SELECT_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* Tries the bytes as a file and as UCC_TL_MV2_TUNE. Returns how many of the two loaded. */
unsigned try_input(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
