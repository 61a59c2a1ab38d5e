/* UCC ignores a variable that it does not know, so a typing error would go unnoticed. */
#ifndef MV2_UCC_TL_MISSPELT_H
#define MV2_UCC_TL_MISSPELT_H

#include "ucc_tl/abi.h"

/* One line that names every UCC_TL_MV2_ variable which the layer's tables lack, if there is any. */
void mv2_warn_of_misspelt_settings(const struct mv2_abi_tl_iface *layer);

#endif
