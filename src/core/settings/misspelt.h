/* Nothing reads a variable whose name is mistyped, so the error would go unnoticed. */
#ifndef MV2_CORE_SETTINGS_MISSPELT_H
#define MV2_CORE_SETTINGS_MISSPELT_H

/* One line that names every UCC_TL_MV2_ variable which is no setting, if there is any. */
void mv2_warn_of_misspelt_settings(void);

#endif
