# shellcheck shell=bash
# Installs what tests/run, traces/demo and .ci/run need, and says so. Source it.

tools_cache=${XDG_CACHE_HOME:-$HOME/.cache}/jitstat

# shellcheck disable=SC2034 # for the scripts that source this one
build_packages=(gcc libc6-dev make cmake pkgconf libmsgpack-dev libncurses-dev libglib2.0-dev
    libjson-c-dev libexpat1-dev libarchive-dev)

# need_packages NAME...: installs the Debian packages that are missing.
need_packages() {
    local missing=() package as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "Not a Debian system, so taking these to be installed: $*" >&2
        return 0
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with apt: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_program PACKAGE VERSION PROGRAM: prints the program's path, installing it if need be.
conda_program() {
    local prefix=$tools_cache/$1-$2 installer log
    if [[ ! -x $prefix/bin/$3 ]]; then
        installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
        echo "Installing $1 $2 from conda-forge into $prefix" >&2
        mkdir -p "$tools_cache"
        # With -q, micromamba does not say why it failed.
        if ! log=$("$installer" create -y -p "$prefix" --override-channels -c conda-forge "$1=$2" 2>&1); then
            tail -n 20 <<<"$log" >&2
            return 1
        fi
    fi
    echo "$prefix/bin/$3"
}

# find_python VERSION: prints the path of a CPython of that version that has its headers.
find_python() {
    local check='import os, sys, sysconfig
sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h")
         or bool(sysconfig.get_config_var("Py_GIL_DISABLED")))'
    if "python$1" -c "$check" 2>/dev/null; then
        "python$1" -c 'import sys; print(sys.executable)'
    else
        conda_program python "$1" python3
    fi
}

# conda_python NAME PROGRAM PACKAGE...: prints the path of the Python in a set of packages, installing
# them unless PROGRAM, which one of them brings, is there.
conda_python() {
    local prefix=$tools_cache/$1 installer log
    if [[ ! -x $prefix/bin/$2 ]]; then
        installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
        echo "Installing ${*:3} from conda-forge into $prefix" >&2
        if ! log=$("$installer" create -y -p "$prefix" --override-channels -c conda-forge "${@:3}" 2>&1); then
            tail -n 20 <<<"$log" >&2
            return 1
        fi
    fi
    echo "$prefix/bin/python3"
}

# library_python: a CPython 3.14 with real libraries to profile, py-spy, and the tools that build
# extensions and wheels.
library_python() {
    conda_python python-libraries-3.14 py-spy python=3.14 networkx pygments django jinja2 py-spy cython \
        setuptools pip scikit-build-core auditwheel patchelf
}

# application_python: a CPython 3.13 with servers, database drivers, pandas, pytest, Jupyter and memray.
application_python() {
    conda_python python-applications-3.13 gunicorn python=3.13 gunicorn django flask aiohttp psycopg \
        psycopg2 sqlalchemy numpy pandas pytest ipykernel memray uwsgi
}

free_threaded_python() {
    conda_python python-freethreading-3.14 python3 python-freethreading=3.14
}
