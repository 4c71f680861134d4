#include "recorder/vms/ruby/recording.h"

#include "jitstat.h"
#include "recorder/vms/ruby/callees.h"
#include "recorder/vms/ruby/code.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/history.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/samples.h"
#include "recorder/vms/ruby/self_test.h"
#include "recorder/vms/ruby/stats.h"
#include "recorder/vms/ruby/suspects.h"
#include "recorder/vms/ruby/yjit_sites.h"

/* An interrupt bends a profile, so it gets one in ten seconds at most. */
enum { PATIENCE_OF_A_PROFILE = 100 };

void recording_prepare(struct hooks *hooks) {
    self_test_run(rb_path2class("Jitstat"));
    code_start(hooks);
    exits_prepare(hooks);
    yjit_sites_prepare(hooks);
    history_prepare(hooks);
}

void recording_begin(bool is_first, struct mode mode) {
    collections_start();
    exits_set_on(true);
    if (!is_first)
        stats_skip();
    stats_record();
    stats_describe();
    jitstat_label_hits_as_samples(mode.is_profile && !yjit_sites_count_reasons());
    if (mode.is_profile) {
        callees_define();
        samples_start(mode.has_allocations);
    }
    polling_start(stats_record, mode.is_profile ? PATIENCE_OF_A_PROFILE : exits_have_sites());
}

void recording_settle(void) {
    polling_serve();
    suspects_settle();
    collections_close_cycle();
}

void recording_end(void) {
    samples_stop();
    polling_serve();
    polling_stop();
    exits_set_on(false);
    collections_stop();
}
