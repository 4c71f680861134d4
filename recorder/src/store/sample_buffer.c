/* There are two halves. Handlers fill one, taking room with an atomic add and finding earlier
 * records through a hash index, while the flush empties the other. A half is cleared only when no
 * handler is in it. */
#include "recorder/src/store/sample_buffer.h"

#include <sys/mman.h>

#include "recorder/src/base/bell.h"
#include "recorder/src/base/clock.h"
#include "recorder/src/base/mix.h"
#include "recorder/src/base/state.h"

enum { WORDS = 1024 * 1024, SLOTS = 16 * 1024, PROBES = 8, PATIENCE_MS = 200 };

/* The stack follows, padded to a word, and then the places. */
struct record {
    _Atomic uint32_t words; /* 0 until the rest is filled in */
    uint32_t slot;
    uint64_t shape;
    uint64_t places_size;
    _Atomic uint64_t nanoseconds;
    _Atomic uint64_t count;
    jitstat_site stack[];
};

struct half {
    atomic_uint users;
    _Atomic uint64_t used;
    _Atomic uint32_t slots[SLOTS]; /* 1 + the word at which a record starts */
    uint64_t words[WORDS];
};

static struct half *_Atomic halves;
static atomic_uint filling;

bool sample_buffer_prepare(void) {
    if (!halves)
        halves = state_map(2 * sizeof(struct half));
    return halves != NULL;
}

static size_t words_for(size_t bytes) {
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static uint64_t shape_of(const struct sample *sample) {
    return (uint64_t)sample->tier << 32 | sample->depth << 1 | sample->is_cut;
}

static size_t stack_bytes(size_t depth) {
    return depth * sizeof(jitstat_site);
}

static char *places_in(struct record *record, size_t depth) {
    return (char *)record->stack + words_for(stack_bytes(depth)) * sizeof(uint64_t);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

static uint64_t hash_of(const struct sample *sample) {
    uint64_t hash =
        mix(shape_of(sample), sample->depth ? sample->stack[sample->depth - 1].index : 0);
    hash = hash_bytes(hash, sample->stack, stack_bytes(sample->depth));
    return mix(hash_bytes(hash, sample->places, sample->places_size), 0);
}

static bool holds(struct record *record, const struct sample *sample) {
    return record->shape == shape_of(sample) && record->places_size == sample->places_size &&
           (sample->depth == 0 ||
            memcmp(record->stack, sample->stack, stack_bytes(sample->depth)) == 0) &&
           (sample->places_size == 0 ||
            memcmp(places_in(record, sample->depth), sample->places, sample->places_size) == 0);
}

/* Where two threads add the same stack at once, or the slot is another's, both records count. */
static bool append(struct half *half, const struct sample *sample, uint32_t slot) {
    size_t words = words_for(sizeof(struct record) + stack_bytes(sample->depth)) +
                   words_for(sample->places_size);
    uint64_t start = atomic_fetch_add(&half->used, words);
    if (start + words > WORDS / 4)
        bell_ring();
    if (start + words > WORDS)
        return false;
    struct record *record = (struct record *)&half->words[start];
    record->slot = slot;
    record->shape = shape_of(sample);
    record->places_size = sample->places_size;
    atomic_init(&record->nanoseconds, sample->nanoseconds);
    atomic_init(&record->count, sample->count);
    if (sample->depth > 0)
        memcpy(record->stack, sample->stack, stack_bytes(sample->depth));
    if (sample->places_size > 0)
        memcpy(places_in(record, sample->depth), sample->places, sample->places_size);
    atomic_store_explicit(&record->words, (uint32_t)words, memory_order_release);
    atomic_store_explicit(&half->slots[slot], (uint32_t)start + 1, memory_order_release);
    return true;
}

static bool add_to(struct half *half, const struct sample *sample) {
    uint32_t slot = hash_of(sample) % SLOTS;
    for (int probe = 0; probe < PROBES; probe++, slot = (slot + 1) % SLOTS) {
        uint32_t found = atomic_load_explicit(&half->slots[slot], memory_order_acquire);
        if (found == 0)
            break;
        struct record *record = (struct record *)&half->words[found - 1];
        if (holds(record, sample)) {
            record->nanoseconds += sample->nanoseconds;
            record->count += sample->count;
            return true;
        }
    }
    return append(half, sample, slot);
}

bool sample_buffer_add(const struct sample *sample) {
    for (struct half *both = halves; both;) {
        unsigned which = filling;
        both[which].users++;
        bool is_current = filling == which;
        bool is_added = is_current && add_to(&both[which], sample);
        both[which].users--;
        if (is_current)
            return is_added;
    }
    return false;
}

bool sample_buffer_is_empty(void) {
    return !halves || (halves[0].used == 0 && halves[1].used == 0);
}

/* The figures are exchanged, so a record may be taken twice. */
static void take_from(struct half *half, void (*take)(const struct sample *), bool is_patient) {
    for (int waited = 0; is_patient && half->users > 0 && waited < PATIENCE_MS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    bool is_left = half->users == 0;
    uint64_t used = half->used;
    size_t at = 0;
    for (uint32_t words = 0; at < used && at < WORDS; at += words) {
        struct record *record = (struct record *)&half->words[at];
        if ((words = record->words) == 0)
            break;
        size_t depth = (uint32_t)record->shape >> 1;
        take(&(struct sample){record->stack, depth, record->shape & 1,
                              (uint32_t)(record->shape >> 32), places_in(record, depth),
                              record->places_size, atomic_exchange(&record->nanoseconds, 0),
                              atomic_exchange(&record->count, 0)});
        if (is_left)
            atomic_store_explicit(&half->slots[record->slot], 0, memory_order_relaxed);
    }
    if (is_left) {
        memset(half->words, 0, at * sizeof *half->words);
        half->used = 0;
    }
}

void sample_buffer_take(void (*take)(const struct sample *), bool is_patient) {
    if (sample_buffer_is_empty())
        return;
    signals_hold();
    unsigned full = filling;
    take_from(&halves[!full], take, is_patient);
    filling = !full;
    take_from(&halves[full], take, is_patient);
    signals_release();
}

void sample_buffer_forget(void) {
    if (halves)
        madvise(halves, 2 * sizeof(struct half), MADV_DONTNEED);
}
