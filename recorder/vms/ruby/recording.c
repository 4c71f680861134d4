#include "recorder/vms/ruby/recording.h"

#include "jitstat.h"
#include "recorder/vms/common/mode.h"
#include "recorder/vms/ruby/code.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/default_jit.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/history.h"
#include "recorder/vms/ruby/lifecycle.h"
#include "recorder/vms/ruby/module.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/samples.h"
#include "recorder/vms/ruby/self_test.h"
#include "recorder/vms/ruby/spawns.h"
#include "recorder/vms/ruby/stats.h"
#include "recorder/vms/ruby/yjit_sites.h"
#include "recorder/vms/ruby/zjit_exits.h"

static struct hooks *offered;

/* A program that never records is left as it is. */
static void prepare_once(void) {
    static bool is_prepared;
    if (is_prepared)
        return;
    is_prepared = true;
    self_test_run(rb_path2class("Jitstat"));
    code_start(offered);
    lifecycle_start();
    spawns_follow();
    exits_prepare(offered);
    yjit_sites_prepare(offered);
    history_prepare(offered);
    polling_prepare();
    if (offered->wants_zjit)
        default_jit_enable();
}

void recording_begin(bool is_first, bool has_samples) {
    prepare_once();
    collections_start();
    exits_set_on(true);
    if (!is_first)
        stats_skip();
    stats_record();
    stats_describe();
    jitstat_label_hits_as_samples(has_samples && !yjit_sites_count_reasons());
    if (has_samples)
        samples_start();
    polling_start();
}

void recording_end(void) {
    samples_stop();
    if (polling_is_on())
        stats_record();
    polling_stop();
    exits_set_on(false);
    collections_stop();
}

void jitstat_ruby_start(struct hooks *hooks) {
    rb_ext_ractor_safe(true);
    offered = hooks;
    module_define();
    zjit_exits_take_over(hooks);
    if (jitstat_enabled())
        recording_begin(true, mode_from_environment().is_profile);
}
