/* Starts the parts of the adapter, in the order that they need. */
#include "jitstat.h"
#include "recorder/vms/ruby/children.h"
#include "recorder/vms/ruby/code.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/default_jit.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/lifecycle.h"
#include "recorder/vms/ruby/module.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/self_test.h"
#include "recorder/vms/ruby/stats.h"
#include "recorder/vms/ruby/yjit_sites.h"
#include "recorder/vms/ruby/zjit_exits.h"

void jitstat_ruby_start(struct hooks *hooks) {
    rb_ext_ractor_safe(true);
    VALUE module = module_define();
    zjit_exits_take_over(hooks);
    if (!jitstat_enabled())
        return;
    self_test_run(module);
    code_start(hooks);
    collections_start();
    lifecycle_start();
    children_follow();
    exits_prepare(hooks);
    yjit_sites_prepare(hooks);
    if (hooks->wants_zjit)
        default_jit_enable();
    exits_set_on(true);
    stats_record(); /* what Ruby counted while it started */
    stats_describe();
    polling_start();
}
