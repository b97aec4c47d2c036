/* Noticing that memory has changed, without keeping a copy of it. */
#ifndef CHK_CHECKSUM_H
#define CHK_CHECKSUM_H

#include "check/base/util.h"

/* Of that many 64-byte lines, from an aligned start. It changes if any one word does, or if words move. */
uint64_t chk_checksum(const void *start, int64_t lines);

/* Of any bytes. Chain calls by passing the result as `hash`. */
uint64_t chk_digest(uint64_t hash, const void *bytes, size_t count);

#endif
