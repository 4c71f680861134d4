#include "identities.h"

#include "recorder/vms/common/map.h"
#include "support.h"
#include "units.h"

#include <stdatomic.h>

enum { DEAD_KEPT = 256, SAMPLED_SLOTS = 4096, LINE_BYTES_IN_ID = 64, ID_BITS = 24 };

static bool ids_come_from_code;
static struct map identities;
static struct identity *dead[DEAD_KEPT];
static size_t oldest_dead;

/* These are only ever compared. One that is overwritten is a method that is never retired. */
static _Atomic(const PyCodeObject *) sampled[SAMPLED_SLOTS];

void identities_start(bool is_profile) {
    ids_come_from_code = is_profile;
}

void identities_stop(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&identities, slot));)
        ((struct identity *)slot->value.pointer)->users = 0;
}

static _Atomic(const PyCodeObject *) *sampled_slot(const PyCodeObject *code) {
    return &sampled[(mix(0, (uintptr_t)code) >> 32) % SAMPLED_SLOTS];
}

/* The line table has columns too, which tell apart two lambdas on one line. */
static uint64_t id_from_code(const PyCodeObject *code) {
    size_t size = (size_t)PyBytes_GET_SIZE(code->co_linetable);
    uint64_t key = mix(mix(0, (uint64_t)Py_SIZE(code)), size);
    key = mix_bytes(key, PyBytes_AS_STRING(code->co_linetable), Py_MIN(size, LINE_BYTES_IN_ID));
    return key >> (64 - ID_BITS);
}

uint64_t identity_id_for_sample(const PyCodeObject *code) {
    *sampled_slot(code) = code;
    return id_from_code(code);
}

static uint64_t mix_object(uint64_t key, PyObject *bytes) {
    return bytes ? mix_bytes(key, PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes)) : key;
}

/* Arguments are left out, so code that differs only in its constants or names is one method. */
static uint64_t shape_of(PyCodeObject *code) {
    uint64_t key = mix_object(0, code->co_linetable);
    PyObject *bytecode = PyCode_GetCode(code);
    for (Py_ssize_t at = 0; bytecode && at < PyBytes_GET_SIZE(bytecode); at += 2)
        key = mix(key, (uint8_t)PyBytes_AS_STRING(bytecode)[at]);
    if (!bytecode)
        PyErr_Clear();
    Py_XDECREF(bytecode);
    return key;
}

struct identity *identity_acquire(PyCodeObject *code) {
    static uint64_t latest_id;
    PyObject *unit = encode(code->co_filename);
    PyObject *name = encode(code->co_qualname);
    uint64_t shape = ids_come_from_code ? id_from_code(code) : shape_of(code);
    struct unit home = unit_of(code, text_of(unit));
    uint64_t key = mix(mix_object(mix_bytes(shape, home.name, strlen(home.name)), name),
                       (uint64_t)code->co_firstlineno);
    struct identity *identity = map_get(&identities, key).pointer;
    if (!identity && (identity = map_add(&identities, key, sizeof *identity))) {
        identity->key = key;
        identity->handle = jitstat_define_method_as(
            &(jitstat_method_info){.unit = home.name,
                                   .id = ids_come_from_code ? shape : ++latest_id,
                                   .name = text_of(name),
                                   .line = (uint32_t)code->co_firstlineno,
                                   .is_library = home.owner != USER_CODE});
    }
    if (identity)
        identity->users++;
    Py_XDECREF(unit);
    Py_XDECREF(name);
    return identity;
}

void identity_release(struct identity *identity) {
    if (--identity->users > 0 || vm_is_finalizing())
        return;
    struct identity *oldest = dead[oldest_dead];
    identity->waiting++;
    dead[oldest_dead] = identity;
    oldest_dead = (oldest_dead + 1) % DEAD_KEPT;
    if (oldest && --oldest->waiting == 0 && oldest->users == 0) {
        jitstat_retire(oldest->handle);
        map_remove(&identities, oldest->key);
        free(oldest);
    }
}

void identity_release_sampled(PyCodeObject *code) {
    if (!ids_come_from_code || *sampled_slot(code) != code || vm_is_finalizing())
        return;
    *sampled_slot(code) = NULL;
    PyObject *raised = PyErr_GetRaisedException();
    struct identity *identity = identity_acquire(code);
    if (identity)
        identity_release(identity);
    PyErr_SetRaisedException(raised);
}
