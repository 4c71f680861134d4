/* A compilation log that the user asked for with -XX:LogFile. It is written where they said, and
 * left there, and the trace is made from it. */
#ifndef VIEWER_VMS_HOTSPOT_OWN_LOG_H
#define VIEWER_VMS_HOTSPOT_OWN_LOG_H

#include "viewer/record/harvest.h"
#include "viewer/record/launch.h"

/* False if the command and its environment name none. Otherwise it leaves a note in the folder. */
bool note_own_log(struct launch *launch);

/* Links the logs of that name which this run wrote into the folder, each as NUMBER.own. */
void link_own_logs(const struct harvest *harvest);

#endif
