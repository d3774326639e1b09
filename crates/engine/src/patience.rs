//! A way to end the two loops in which one state costs as much as many steps: the cases of each `eventually`, and
//! the ways to decide a bare tick. Every `World` has them, so the flag is the whole program's, as a signal is.
//!
//! Only a program that is about to end sets it. What is cut short then counts as unknown.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_RUN_OUT: AtomicBool = AtomicBool::new(false);

pub fn run_out() {
    HAS_RUN_OUT.store(true, Relaxed);
}

pub fn has_run_out() -> bool {
    HAS_RUN_OUT.load(Relaxed)
}
