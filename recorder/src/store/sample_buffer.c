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

/* All that tells one record from another but for its stack and packed sites. Only as many bytes are
 * used as it takes, and there is no padding among them. */
struct __attribute__((may_alias, aligned(8))) key {
    uint32_t tier;
    uint32_t block;
    uint32_t packed_size;
    uint16_t depth;
    uint8_t measure;
    uint8_t is_cut;
    uint16_t size; /* of this key, in whole words */
    uint16_t phase_count;
    /* The phases, and then the thread's name and the detail, each terminated. */
    char rest[JITSTAT_SAMPLE_PHASES * sizeof(jitstat_phase) + 2 * (size_t)JITSTAT_SAMPLE_TEXT + 16];
};

/* Its words are the key, the stack padded to a word, and the packed sites. */
struct record {
    _Atomic uint32_t size; /* in words; 0 until the rest is filled in */
    uint32_t slot;
    _Atomic uint64_t amount;
    _Atomic uint64_t count;
    uint64_t words[];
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
    return state_map_once((void *_Atomic *)&halves, 2 * sizeof(struct half));
}

static size_t words_for(size_t bytes) {
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static size_t stack_bytes(size_t depth) {
    return depth * sizeof(jitstat_site);
}

static char *append_text(char *to, const char *text) {
    for (const char *end = to + JITSTAT_SAMPLE_TEXT; text && *text && to < end;)
        *to++ = *text++;
    *to = '\0';
    return to + 1;
}

static void make_key(struct key *key, const struct sample *sample) {
    key->tier = sample->tier;
    key->block = sample->block;
    key->packed_size = (uint32_t)sample->packed_size;
    key->depth = (uint16_t)sample->depth;
    key->measure = (uint8_t)sample->measure;
    key->is_cut = sample->is_cut;
    key->phase_count = (uint16_t)lesser(sample->labels.phase_count, JITSTAT_SAMPLE_PHASES);
    char *at = key->rest;
    for (size_t i = 0; i < key->phase_count; i++, at += sizeof(jitstat_phase))
        memcpy(at, &sample->labels.phases[i], sizeof(jitstat_phase));
    at = append_text(append_text(at, sample->labels.thread), sample->detail);
    memset(at, 0, sizeof(uint64_t));
    key->size = (uint16_t)words_for((size_t)(at - (char *)key));
}

static uint64_t *stack_in(struct record *record, const struct key *key) {
    return record->words + key->size;
}

static uint64_t *packed_in(struct record *record, const struct key *key) {
    return stack_in(record, key) + words_for(stack_bytes(key->depth));
}

/* Unlike those of mix, these multiplications need not wait for each other. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = (hash << 23 | hash >> 41) ^ word * MIX_ODD;
    }
    return hash;
}

static uint64_t hash_of(const struct key *key, const struct sample *sample) {
    uint64_t hash = sample->depth ? sample->stack[sample->depth - 1].index : 0;
    hash = hash_bytes(hash, key, key->size * sizeof(uint64_t));
    hash = hash_bytes(hash, sample->stack, stack_bytes(sample->depth));
    return mix(mix(hash_bytes(hash, sample->packed, sample->packed_size), 0), 0);
}

static bool are_equal(const void *left, const void *right, size_t size) {
    return size == 0 || memcmp(left, right, size) == 0;
}

static bool holds(struct record *record, const struct key *key, const struct sample *sample) {
    return ((const struct key *)record->words)->size == key->size &&
           are_equal(record->words, key, key->size * sizeof(uint64_t)) &&
           are_equal(stack_in(record, key), sample->stack, stack_bytes(sample->depth)) &&
           are_equal(packed_in(record, key), sample->packed, sample->packed_size);
}

/* Where two threads add the same stack at once, or the slot is another's, both records count. */
static bool append(struct half *half, const struct key *key, const struct sample *sample,
                   uint32_t slot) {
    size_t words = words_for(sizeof(struct record) + stack_bytes(sample->depth)) + key->size +
                   words_for(sample->packed_size);
    uint64_t start = atomic_fetch_add(&half->used, words);
    if (start + words > WORDS / 4)
        bell_ring();
    if (start + words > WORDS)
        return false;
    struct record *record = (struct record *)&half->words[start];
    record->slot = slot;
    atomic_init(&record->amount, sample->amount);
    atomic_init(&record->count, sample->count);
    memcpy(record->words, key, key->size * sizeof(uint64_t));
    if (sample->depth > 0)
        memcpy(stack_in(record, key), sample->stack, stack_bytes(sample->depth));
    if (sample->packed_size > 0)
        memcpy(packed_in(record, key), sample->packed, sample->packed_size);
    atomic_store_explicit(&record->size, (uint32_t)words, memory_order_release);
    atomic_store_explicit(&half->slots[slot], (uint32_t)start + 1, memory_order_release);
    return true;
}

static bool add_to(struct half *half, const struct key *key, const struct sample *sample) {
    uint32_t slot = hash_of(key, sample) % SLOTS;
    for (int probe = 0; probe < PROBES; probe++, slot = (slot + 1) % SLOTS) {
        uint32_t found = atomic_load_explicit(&half->slots[slot], memory_order_acquire);
        if (found == 0)
            break;
        struct record *record = (struct record *)&half->words[found - 1];
        if (sample->block == 0 && holds(record, key, sample)) {
            record->amount += sample->amount;
            record->count += sample->count;
            return true;
        }
    }
    return append(half, key, sample, slot);
}

bool sample_buffer_add(const struct sample *sample) {
    struct key key;
    make_key(&key, sample);
    while (sample_buffer_prepare()) {
        unsigned which = filling;
        halves[which].users++;
        bool is_current = filling == which;
        bool is_added = is_current && add_to(&halves[which], &key, sample);
        halves[which].users--;
        if (is_current)
            return is_added;
    }
    return false;
}

bool sample_buffer_is_empty(void) {
    return !halves || (halves[0].used == 0 && halves[1].used == 0);
}

/* It leaves the record's figures at 0, so a record may be taken twice. */
static struct sample take_record(struct record *record) {
    const struct key *key = (const struct key *)record->words;
    const char *thread = key->rest + key->phase_count * sizeof(jitstat_phase);
    return (struct sample){.measure = key->measure,
                           .tier = key->tier,
                           .stack = (const jitstat_site *)stack_in(record, key),
                           .depth = key->depth,
                           .is_cut = key->is_cut,
                           .packed = (const char *)packed_in(record, key),
                           .packed_size = key->packed_size,
                           .labels = {thread, (const jitstat_phase *)key->rest, key->phase_count},
                           .detail = thread + strlen(thread) + 1,
                           .block = key->block,
                           .amount = atomic_exchange(&record->amount, 0),
                           .count = atomic_exchange(&record->count, 0)};
}

static void take_from(struct half *half, void (*take)(const struct sample *), bool is_patient) {
    for (int waited = 0; is_patient && half->users > 0 && waited < PATIENCE_MS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    bool is_left = half->users == 0;
    uint64_t used = half->used;
    size_t at = 0;
    for (uint32_t words = 0; at < used && at < WORDS; at += words) {
        struct record *record = (struct record *)&half->words[at];
        if ((words = record->size) == 0)
            break;
        struct sample sample = take_record(record);
        if (sample.amount != 0 || sample.count != 0)
            take(&sample);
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
