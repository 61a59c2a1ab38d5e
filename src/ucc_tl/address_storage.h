/* mv2's part of the addresses that UCC has gathered. */
#ifndef MV2_UCC_TL_ADDRESS_STORAGE_H
#define MV2_UCC_TL_ADDRESS_STORAGE_H

#include "ucc_tl/abi.h"

/* What the component `id` has put in record `index`. NULL if there is nothing. */
const void *mv2_stored_address(const struct mv2_abi_addr_storage *records, uint32_t index,
                               unsigned long id);

#endif
