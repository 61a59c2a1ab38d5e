/* A mock GPU behind Open MPI's accelerator interface. A touch of its addresses is a segmentation
 * fault: their bytes are elsewhere, and only the interface's copy reaches them. */
#ifndef MV2_TEST_MPI_DEVICE_H
#define MV2_TEST_MPI_DEVICE_H

#include <stddef.h>
#include <stdint.h>

/* After MPI_Init, and before there are threads. */
void device_install(void);

/* A device address for host memory, through which the test itself reads and writes it. */
void *device_map(void *bytes, size_t size);
void device_unmap(void *address);

/* How often bytes have been copied to or from the device. */
uint64_t device_copies(void);

#endif
