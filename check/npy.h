/* Saving tensors as NumPy files. */
#ifndef CHK_NPY_H
#define CHK_NPY_H

#include "check/tensors.h"

/* Writes <folder>/<kind>_<number>.npy in row-major order, making the folder and its parents. bf16 is saved as
 * its uint16 bits. */
bool chk_save_npy(const char *folder, const char *kind, int number, const osm_tensor *tensor,
                  chk_text *problem);

#endif
