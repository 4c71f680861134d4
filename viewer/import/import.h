/* Turns a VM's own log into a trace. */
#ifndef VIEWER_IMPORT_IMPORT_H
#define VIEWER_IMPORT_IMPORT_H

#include "viewer/import/importer.h"

/* `logs` ends with NULL. On success it returns one line that says what was imported and skipped,
 * for the caller to free. On failure it returns NULL with an error that names the file and the
 * cause, and leaves `output` as it was. */
char *import_logs(const struct importer *importer, const char *const *logs, const char *output,
                  GError **error);

#endif
