/* Profiles a CPython 3.14 or later that is already running. */
#ifndef VIEWER_VMS_CPYTHON_ATTACH_H
#define VIEWER_VMS_CPYTHON_ATTACH_H

#include "viewer/record/attachment.h"

/* `adapter` is the folder that holds the package jitstat. */
bool cpython_attach(struct attachment *attachment, const char *adapter, GError **error);

#endif
