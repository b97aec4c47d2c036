/* Tensors as NumPy files. */
#ifndef CHK_NPY_H
#define CHK_NPY_H

#include "check/base/tensors.h"

/* Writes <folder>/<kind>_<number>.npy in row-major order, making the folder and its parents. bf16 is saved as
 * its uint16 bits. */
bool chk_save_npy(const char *folder, const char *kind, int number, const osm_tensor *tensor,
                  chk_text *problem);

/* Reads a header, and leaves the file at the data. `layout` has the dtype that is expected, and receives the
 * shape and the strides. */
bool chk_read_npy_header(FILE *file, osm_tensor *layout, chk_text *problem);

#endif
