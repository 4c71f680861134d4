//! Methods and sites, their hits, and their history.

use std::mem::size_of_val;
use std::sync::atomic::AtomicU64;

use crate::sys::{self, c, pointer};
use crate::{inline, Tier};

/// Any named piece of the program's code.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Method(u32);

/// All that can be said of a [`Method`]. The first four fields together identify it.
#[derive(Clone, Copy, Debug, Default)]
pub struct MethodInfo<'a> {
    /// Its file or module. A native function has none.
    pub unit: &'a str,
    /// The VM's own number for it, which must differ among methods that are alive together.
    pub id: u64,
    /// The name that programs get, as in JSON.
    pub name: &'a str,
    /// Its first line, or 0.
    pub line: u32,
    /// What people read in place of `name`, if that differs.
    pub label: &'a str,
    /// Does as [`set_library`] for its unit.
    pub is_library: bool,
}

impl MethodInfo<'_> {
    /// Gives its handle, which is the same each time.
    pub fn define(&self) -> Method {
        let (unit, name, label) = (c(self.unit), c(self.name), c(self.label));
        let info = sys::MethodInfo {
            unit: unit.as_ptr(),
            id: self.id,
            name: name.as_ptr(),
            line: self.line,
            label: label.as_ptr(),
            is_library: self.is_library,
        };
        unsafe { sys::jitstat_define_method_v1(&info, size_of_val(&info)) }
    }
}

impl Method {
    /// Defines a method. See [`MethodInfo`].
    pub fn new(unit: &str, id: u64, name: &str, line: u32) -> Self {
        MethodInfo {
            unit,
            id,
            name,
            line,
            ..Default::default()
        }
        .define()
    }

    /// Defines the site of one of its bytecodes.
    pub fn site(self, bc_index: u32, bytecode: &str, line: u32) -> Site {
        SiteInfo {
            method: self,
            bytecode: Some((bc_index, bytecode)),
            line,
            ..Default::default()
        }
        .define()
    }

    /// Defines a site that is known only by its line, and counts no hits.
    pub fn line(self, line: u32) -> Site {
        SiteInfo {
            method: self,
            line,
            ..Default::default()
        }
        .define()
    }

    /// Says that its code is gone. Its counts stay, and its memory is used again. Handles that were
    /// made from it are still safe to use, but their counts may be lost or go elsewhere.
    pub fn retire(self) {
        unsafe { sys::jitstat_retire(self) }
    }

    /// It was compiled to that tier.
    pub fn compiled(self, tier: Tier, code_bytes: u64) {
        unsafe { sys::jitstat_compiled(self, tier, code_bytes) }
    }

    /// Its compiled code was thrown away, because of `culprit` if that is known.
    pub fn invalidated(self, culprit: Option<Site>, reason: &str) {
        unsafe { sys::jitstat_invalidated(self, culprit.unwrap_or_default(), c(reason).as_ptr()) }
    }
}

/// One place in a method.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site(u32);

/// All that can be said of a [`Site`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SiteInfo<'a> {
    /// The method that it is in.
    pub method: Method,
    /// Its index in the method and its name. Without them, it is known by line and column.
    pub bytecode: Option<(u32, &'a str)>,
    /// From 1, or 0 if it is not known.
    pub line: u32,
    /// The same.
    pub column: u32,
    /// Such as the name of the attribute that the bytecode loads.
    pub operand: &'a str,
}

impl SiteInfo<'_> {
    /// Gives its handle, which is the same each time.
    pub fn define(&self) -> Site {
        let (bytecode, operand) = (self.bytecode.map(|(_, name)| c(name)), c(self.operand));
        let info = sys::SiteInfo {
            method: self.method,
            bc_index: self.bytecode.map_or(0, |(index, _)| index),
            bytecode: pointer(&bytecode),
            line: self.line,
            column: self.column,
            operand: operand.as_ptr(),
        };
        unsafe { sys::jitstat_define_site_v1(&info, size_of_val(&info)) }
    }
}

impl Site {
    /// Defines a site for hits whose method is not known.
    pub fn opcode(bytecode: &str) -> Self {
        unsafe { sys::jitstat_define_opcode(c(bytecode).as_ptr()) }
    }

    /// Counts one run of the site that took the fast path.
    #[inline(always)]
    pub fn fast(self) {
        inline::add(self.0, 1);
    }

    /// Counts one that did not.
    #[inline(always)]
    pub fn slow(self) {
        inline::add(self.0.wrapping_add(1), 1);
    }

    /// Counts many at once.
    #[inline]
    pub fn add_hits(self, fast: u64, slow: u64) {
        inline::add(self.0, fast);
        inline::add(self.0.wrapping_add(1), slow);
    }

    /// For compiled code to increment. See [`Counter::address`](crate::Counter::address).
    pub fn fast_address(self) -> &'static AtomicU64 {
        unsafe { &*sys::jitstat_fast_address(self).cast() }
    }

    /// The same for slow hits.
    pub fn slow_address(self) -> &'static AtomicU64 {
        unsafe { &*sys::jitstat_slow_address(self).cast() }
    }

    /// Code that starts here, such as a trace or a loop, was compiled to that tier.
    pub fn compiled(self, tier: Tier, code_bytes: u64, reason: &str) {
        unsafe { sys::jitstat_compiled_at(self, tier, code_bytes, c(reason).as_ptr()) }
    }

    /// The compiler gave up on the site's method, here.
    pub fn aborted(self, reason: &str) {
        unsafe { sys::jitstat_aborted(self, c(reason).as_ptr()) }
    }
}

/// Says that a unit is not the user's own code, so that findings in it stand apart.
pub fn set_library(unit: &str) {
    unsafe { sys::jitstat_set_library(c(unit).as_ptr()) }
}

/// Hands over the source of a unit that is no file, such as a string given to `eval`.
pub fn set_source(unit: &str, text: &str) {
    unsafe { sys::jitstat_set_source(c(unit).as_ptr(), text.as_ptr().cast(), text.len()) }
}
