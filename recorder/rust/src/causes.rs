//! Why a site is slow.

use std::mem::size_of_val;
use std::ops::BitOr;

use crate::sys::{self, c};
use crate::{inline, Site};

/// One reason for being slow. jitview makes each cause that has advice into a finding.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cause(u32);

/// Which sampled time a cause is blamed for. The default is the site's own; combine others with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach(u32);

impl Reach {
    /// And what the site calls.
    pub const CALLEES: Self = Self(1);
    /// The site's whole line.
    pub const LINE: Self = Self(2);
    /// Its whole method.
    pub const METHOD: Self = Self(4);
    /// Only time outside compiled code.
    pub const UNCOMPILED: Self = Self(8);
    /// And the own time of what it calls directly, with their native calls.
    pub const HOOKS: Self = Self(16);
    /// Not time in native tiers.
    pub const NOT_NATIVE: Self = Self(32);
    /// None: the estimate is the misses times their cost.
    pub const COUNTED: Self = Self(64);
    /// The time is shown as what is at stake, and not as a gain.
    pub const AT_MOST: Self = Self(128);
    /// No finding: waits in this reach are for want of work.
    pub const IDLE: Self = Self(256);
    /// Only CPU time, whatever the cause's kind.
    pub const NOT_WAITS: Self = Self(512);
}

impl BitOr for Reach {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The kind of finding that a [`Cause`] gives.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CauseKind {
    /// Slow paths, tiers and compilers.
    #[default]
    Jit,
    /// Work that grows.
    Growth,
    /// Work that is done again.
    Repeat,
    /// A costly call, import or exception.
    Call,
    /// A wait.
    Wait,
    /// Memory that is allocated or kept.
    Allocation,
    /// The collector.
    Gc,
}

/// All that can be said of a [`Cause`]. Write the texts in plain words, for a user of the VM.
#[derive(Clone, Copy, Debug, Default)]
pub struct CauseInfo<'a> {
    /// What identifies it. It also explains exits, invalidations and aborts that have this reason.
    pub name: &'a str,
    /// What to change. With none, the program cannot cure it.
    pub advice: &'a str,
    /// What one miss costs, or 0 if that is not known.
    pub ns_per_hit: u64,
    /// Why it is slow.
    pub explanation: &'a str,
    /// The percentage of the blamed time that the advice saves; 0 means 100.
    pub saving: u32,
    /// The time that is blamed.
    pub reach: Reach,
}

impl CauseInfo<'_> {
    /// Gives its handle. The first definition of a name stands.
    pub fn define(&self) -> Cause {
        self.define_as(CauseKind::Jit, "", "")
    }

    /// The same for any kind. With a `callee` it needs no miss: it applies to calls of each method
    /// of that name, in `callee_unit` if that is given. Both are patterns, as in `jitstat.h`.
    pub fn define_as(&self, kind: CauseKind, callee: &str, callee_unit: &str) -> Cause {
        let (callee, callee_unit) = (c(callee), c(callee_unit));
        let (name, advice, explanation) = (c(self.name), c(self.advice), c(self.explanation));
        let info = sys::CauseInfo {
            name: name.as_ptr(),
            advice: advice.as_ptr(),
            ns_per_hit: self.ns_per_hit,
            explanation: explanation.as_ptr(),
            saving: self.saving,
            reach: self.reach.0,
            kind,
            callee: callee.as_ptr(),
            callee_unit: callee_unit.as_ptr(),
        };
        unsafe { sys::jitstat_define_cause_v1(&info, size_of_val(&info)) }
    }
}

impl Cause {
    /// Defines a cause. See [`CauseInfo`].
    pub fn new(name: &str, advice: &str, ns_per_hit: u64) -> Self {
        CauseInfo {
            name,
            advice,
            ns_per_hit,
            ..Default::default()
        }
        .define()
    }
}

/// One cause at one site.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Miss {
    index: u32,
    slow: u32,
}

/// All that can be said of a [`Miss`].
#[derive(Clone, Copy, Debug, Default)]
pub struct MissInfo<'a> {
    /// Where it happens.
    pub site: Site,
    /// Why.
    pub cause: Cause,
    /// What is particular to this site, such as which class.
    pub detail: &'a str,
    /// A cause gives one finding for each group, such as a class's name.
    pub group: &'a str,
    /// The place to blame, such as the line that writes the class.
    pub origin: Option<Site>,
    /// Where it differs from the cause's.
    pub ns_per_hit: u64,
}

impl MissInfo<'_> {
    /// Gives its handle, which is the same each time.
    pub fn define(&self) -> Miss {
        let (detail, group) = (c(self.detail), c(self.group));
        let info = sys::MissInfo {
            site: self.site,
            cause: self.cause,
            detail: detail.as_ptr(),
            group: group.as_ptr(),
            origin: self.origin.unwrap_or_default(),
            ns_per_hit: self.ns_per_hit,
        };
        unsafe { sys::jitstat_define_miss_v1(&info, size_of_val(&info)) }
    }
}

impl Miss {
    /// Defines a miss. See [`MissInfo`].
    pub fn new(site: Site, cause: Cause, detail: &str) -> Self {
        MissInfo {
            site,
            cause,
            detail,
            ..Default::default()
        }
        .define()
    }

    /// Counts a slow hit of its site, and its cause. Call it in place of [`Site::slow`].
    #[inline(always)]
    pub fn slow(self) {
        inline::add(self.slow, 1);
        inline::add(self.index, 1);
    }

    /// Counts the cause alone: for hits that are counted already, or a cost that is never a hit.
    #[inline]
    pub fn count(self, misses: u64) {
        inline::add(self.index, misses);
    }

    /// For a cause that is only looked for now and then: counts the times that it was.
    pub fn add_trials(self, trials: u64) {
        unsafe { sys::jitstat_add_trials(self, trials) }
    }
}
