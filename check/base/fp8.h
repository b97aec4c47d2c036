/* The two 8-bit floats. Only the inputs of outside cases have them, and they are stored as bytes. */
#ifndef CHK_FP8_H
#define CHK_FP8_H

#include <stdint.h>

typedef enum chk_format8 {
    CHK_NO_FP8,
    CHK_E4M3, /* without infinities, as PyTorch's float8_e4m3fn */
    CHK_E5M2
} chk_format8;

/* "fp8e4m3" */
const char *chk_format8_name(chk_format8 format);

/* Takes that or PyTorch's name, in any letter case. */
chk_format8 chk_format8_named(const char *name);

/* Rounds to nearest even. Finite values saturate, and so do infinities where there are none. */
uint8_t chk_to_fp8(chk_format8 format, float value);

#endif
