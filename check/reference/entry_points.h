/* What aclnn/signatures.txt says of the entry points. */
#ifndef CHK_ENTRY_POINTS_H
#define CHK_ENTRY_POINTS_H

#include "aclnn/signature.h"

/* NULL past the last. */
const osm_acl_signature *chk_entry_point_at(size_t index);

/* Each gives NULL if there is none. The second gives the first row for one of the library's operators, whose
 * in-place form, if that row is none, has the same parameters but for the output. */
const osm_acl_signature *chk_entry_point_named(const char *name);
const osm_acl_signature *chk_entry_point_for(const char *op_name);

/* Without "aclnn" or "Inplace". */
const char *chk_bare_name(const osm_acl_signature *entry);

/* Whether it writes to its first parameter, and in the second, whether that is no input of the operator's. */
bool chk_is_in_place(const osm_acl_signature *entry);
bool chk_takes_out_first(const osm_acl_signature *entry);

/* Whether it takes an aclScalar for the operator's parameter of that name. */
bool chk_takes_scalar(const osm_acl_signature *entry, const char *name);

#endif
