/* Each of HotSpot's compiler threads logs to a file of its own in /tmp, which the JVM adds to the
 * main log as it exits. One that is killed leaves them behind. */
#ifndef VIEWER_VMS_HOTSPOT_LEFTOVERS_H
#define VIEWER_VMS_HOTSPOT_LEFTOVERS_H

/* Appends them to the log, which the JVM has named pidPID_TIME.log, and removes them. */
void hotspot_take_leftovers(const char *log);

#endif
