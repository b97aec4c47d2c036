/* How far a right result may lie from the reference's, on these data. Two things tell: the reference's own
 * error against its run in a wider precision, and how far that run moves when the inputs move by one step. A
 * result that cancels moves far, and is noise. */
#ifndef CHK_NOISE_H
#define CHK_NOISE_H

#include "check/run/results.h"

typedef enum chk_excuse {
    CHK_EXCUSED,
    CHK_NO_EXCUSE,   /* the reference gives no further runs */
    CHK_UNDETERMINED /* its two precisions have nothing in common */
} chk_excuse;

/* For a floating result. With CHK_EXCUSED, `excused` is the reference's result in the other's dtype, in which
 * every number within the noise is replaced by the other's. Free its data. */
chk_excuse chk_excuse_noise(const chk_comparison *each, osm_tensor *excused);

#endif
