/* Starts the parts of the adapter, in the order that they need. */
#include "jitstat.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/lifecycle.h"
#include "recorder/vms/ruby/module.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/stats.h"

void jitstat_ruby_start(struct exit_hook *hook) {
    rb_ext_ractor_safe(true);
    VALUE module = module_define();
    exits_take_over(hook);
    if (!jitstat_enabled())
        return;
    collections_start();
    lifecycle_start();
    exits_start(module);
    stats_record(); /* what Ruby counted while it started */
    stats_describe();
    polling_start(exits_are_hooked);
}
