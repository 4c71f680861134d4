/* Each parcel holds whole events, so a process that dies between two writes leaves none cut. Any
 * number of threads may drain at once: they take turns at one write each, under a lock of the
 * file's own, and wait for a slow reader outside it. */
#include "recorder/src/file/output.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recorder/src/base/clock.h"
#include "recorder/src/base/state.h"

enum { STALL_SECONDS = 5, POLL_MS = 10, HANDLER_WAIT_MS = 1000, MOST_ARGUMENTS = 256 };

/* Mapped rather than allocated, so that a signal handler can make one. */
struct parcel {
    struct parcel *next;
    const char *bytes;
    size_t left;
    size_t mapped;
};

static struct trace_writer writer;
static _Atomic pid_t opener;
static struct parcel *_Atomic arrivals; /* newest first */

/* Positions in the stream of bytes, which goes on from one trace to the next. */
static _Atomic uint64_t queued;
static _Atomic uint64_t written;
static _Atomic uint64_t sealed_at = UINT64_MAX;

static pthread_mutex_t file_lock = PTHREAD_MUTEX_INITIALIZER;
static struct descriptor file = {.number = -1};
static struct parcel *departures; /* oldest first */
static uint64_t file_size;
static uint64_t stalled_since;
static int opening_error;
static atomic_bool is_opening;

struct trace_writer *output_writer(void) {
    return &writer;
}

uint64_t output_backlog(void) {
    return less(queued, written);
}

void output_seal(bool sealed) {
    sealed_at = sealed ? queued : UINT64_MAX;
}

static struct parcel *next_parcel(void) {
    struct parcel *newer = departures ? NULL : atomic_exchange(&arrivals, NULL);
    while (newer) {
        struct parcel *parcel = newer;
        newer = parcel->next;
        parcel->next = departures;
        departures = parcel;
    }
    return departures;
}

static void advance(struct parcel *parcel, size_t size) {
    parcel->bytes += size;
    parcel->left -= size;
    if (parcel->left == 0) {
        departures = parcel->next;
        if (parcel->mapped > 0)
            munmap(parcel, parcel->mapped);
    }
    written += size;
}

static void discard_queue(void) {
    for (struct parcel *parcel; (parcel = next_parcel());)
        advance(parcel, parcel->left);
}

static void fail(int error, const char *cause) {
    if (is_opening)
        opening_error = error;
    else
        WARN(claim_path(), ": ", cause, "; recording stops");
    state_stop_recording();
    descriptor_close(&file);
}

/* Returns false if the file takes nothing just now. */
static bool write_some(void) {
    struct parcel *parcel = next_parcel();
    if (!parcel || file.number < 0) {
        discard_queue();
        return true;
    }
    ssize_t result = descriptor_write(&file, parcel->bytes, parcel->left);
    int error = result < 0 ? errno : EAGAIN;
    if (result > 0) {
        file_size += (size_t)result;
        stalled_since = 0;
        advance(parcel, (size_t)result);
    } else if (error == EBADF) {
        if (descriptor_is_ours(&file) || !claim_again(&file, file_size))
            fail(error, "the program closed the trace's descriptor");
    } else if (error != EINTR && error != EAGAIN) {
        fail(error, strerror(error));
    } else if (stalled_since == 0) {
        stalled_since = clock_read(CLOCK_MONOTONIC);
    } else if (less(clock_read(CLOCK_MONOTONIC), stalled_since) / NS_PER_SECOND >= STALL_SECONDS) {
        fail(ETIMEDOUT, "the reader took nothing for 5 seconds");
    } else {
        return false;
    }
    return true;
}

/* Returns false if it had to wait. */
static bool take_turn(uint64_t goal, bool in_handler) {
    struct pollfd awaited = {.fd = -1, .events = POLLOUT};
    bool moved = false;
    signals_hold();
    if ((in_handler ? pthread_mutex_trylock : pthread_mutex_lock)(&file_lock) == 0) {
        moved = written >= goal || written >= sealed_at || write_some();
        awaited.fd = file.number;
        pthread_mutex_unlock(&file_lock);
    }
    signals_release();
    if (!moved)
        poll(&awaited, 1, POLL_MS);
    return moved;
}

static void drain(const atomic_bool *abandon, bool in_handler) {
    if (written == queued || getpid() != opener) /* a child made without the fork handlers */
        return;
    struct shield shield = shield_raise();
    int patience = HANDLER_WAIT_MS / POLL_MS;
    for (uint64_t goal = queued; written < goal && written < sealed_at;)
        if (!take_turn(goal, in_handler) && ((abandon && *abandon) || (in_handler && !patience--)))
            break;
    shield_lower(shield);
}

void output_drain(void) {
    drain(NULL, false);
}

void output_drain_unless(const atomic_bool *abandon) {
    drain(abandon, false);
}

void output_drain_in_handler(void) {
    drain(NULL, true);
}

static void post(struct parcel *parcel) {
    size_t size = parcel->left;
    parcel->next = arrivals;
    while (!atomic_compare_exchange_weak(&arrivals, &parcel->next, parcel)) {
    }
    queued += size;
}

static struct parcel *new_parcel(const char *bytes, size_t size) {
    struct parcel *parcel = mmap(NULL, sizeof *parcel + size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (parcel == MAP_FAILED) {
        state_give_up(OUT_OF_MEMORY);
        return NULL;
    }
    *parcel = (struct parcel){NULL, memcpy(parcel + 1, bytes, size), size, sizeof *parcel + size};
    return parcel;
}

static bool enqueue(void *context, const char *bytes, size_t size) {
    (void)context;
    if (getpid() != opener)
        return false;
    struct parcel *parcel = is_opening ? NULL : new_parcel(bytes, size);
    if (parcel) {
        post(parcel);
        return true;
    }
    /* The header goes out at once, and so must bytes that there is no memory to keep. */
    static struct parcel borrowed;
    borrowed = (struct parcel){.bytes = bytes, .left = size};
    post(&borrowed);
    output_seal(false);
    output_drain();
    return true;
}

void output_close(void) {
    signals_hold();
    pthread_mutex_lock(&file_lock);
    descriptor_close(&file);
    discard_queue();
    pthread_mutex_unlock(&file_lock);
    signals_release();
}

void output_forget(void) {
    pthread_mutex_init(&file_lock, NULL);
    descriptor_close(&file);
    arrivals = departures = NULL;
    written = queued;
}

static void write_header(void) {
    static char bytes[16 * 1024];
    static struct trace_text arguments[MOST_ARGUMENTS];
    size_t size = read_small_file("/proc/self/cmdline", bytes, sizeof bytes);
    size_t count = 0;
    for (size_t at = 0; at < size && count < MOST_ARGUMENTS; at += arguments[count++].size + 1)
        arguments[count] = (struct trace_text){bytes + at, strlen(bytes + at)};
    trace_write(&writer, &(struct trace_event){.kind = TRACE_HEADER,
                                               .header = {.pid = (uint64_t)getpid(),
                                                          .start_unix_ns = clock_start_unix(),
                                                          .command = {arguments, count}}});
}

/* Every header of this process starts as one with no start time and no command does, but for the
 * one byte that each of those two then takes. The bytes are in the writer. */
static struct trace_text own_header(void) {
    trace_writer_init(&writer, enqueue, NULL);
    trace_write(&writer,
                &(struct trace_event){.kind = TRACE_HEADER, .header.pid = (uint64_t)getpid()});
    return (struct trace_text){writer.bytes, writer.used - 2};
}

int output_open(enum claimant claimant) {
    output_close();
    pthread_mutex_lock(&file_lock);
    opening_error = claim_file(&file, claimant, own_header());
    file_size = stalled_since = 0;
    pthread_mutex_unlock(&file_lock);
    if (opening_error != 0)
        return opening_error;
    opener = getpid();
    is_opening = true;
    static struct trace_ledger ledger;
    trace_writer_init(&writer, enqueue, NULL);
    writer.ledger = &ledger;
    write_header();
    trace_writer_flush(&writer);
    is_opening = false;
    return opening_error;
}
