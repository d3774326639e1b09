#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lockstep_suite::fuzzing::frames(bytes));
