"""Prints, as a CMake list, what the build needs to know of the Python that runs it."""

import os
import sys
import sysconfig

include = sysconfig.get_path("include")
if sys.implementation.name != "cpython" or not (3, 12) <= sys.version_info[:2] <= (3, 15):
    sys.exit("it is %s %d.%d, not CPython 3.12 to 3.15"
             % (sys.implementation.name, *sys.version_info[:2]))
if sysconfig.get_config_var("Py_GIL_DISABLED") and sys.version_info < (3, 14):
    sys.exit("it is a free-threaded build older than 3.14")
if not os.path.exists(os.path.join(include, "internal", "pycore_frame.h")):
    sys.exit("its headers are not in " + include)
print(sysconfig.get_config_var("SOABI"), sysconfig.get_config_var("EXT_SUFFIX"), include, sep=";")
