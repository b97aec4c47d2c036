/* Explains a fault in memory that the device model keeps from the host. */
#ifndef OSM_ACL_FAULTS_H
#define OSM_ACL_FAULTS_H

/* From now on, a fault in one of the runtime's blocks is explained on stderr. */
void osm_acl_watch_faults(void);

#endif
