/* OpenBLAS, and the turns in which threads call it. */
#ifndef OSM_ACL_BLAS_H
#define OSM_ACL_BLAS_H

#include <cblas.h>

/* Every call to BLAS stands between these, in a task of in_parallel. The first waits while the OpenBLAS that
 * is loaded has as many callers as it can serve. */
void enter_blas(void);
void leave_blas(void);

#endif
