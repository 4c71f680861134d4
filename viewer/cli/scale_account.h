/* Writes the samples and calls of the runs of --scale as one account, each under its size. */
#ifndef VIEWER_CLI_SCALE_ACCOUNT_H
#define VIEWER_CLI_SCALE_ACCOUNT_H

#include "viewer/model/model.h"
#include "viewer/record/account_writer.h"

void scale_account_add_samples(struct account_writer *account, const char *size,
                               const struct model *timed);

/* Adds the calls that `counted` has of the methods of the largest run. */
void scale_account_add_calls(struct account_writer *account, const char *size,
                             const struct model *counted, const struct model *largest);

#endif
