//! Checks the kernels against the definitions, on whatever bytes the fuzzer finds.
#![no_main]

#[allow(dead_code)]
#[path = "../../src/visibility/tests/naive/mod.rs"]
mod naive;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| naive::check_bytes(bytes));
