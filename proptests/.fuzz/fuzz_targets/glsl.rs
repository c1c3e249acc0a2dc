//! The GLSL parser, and all that comes after it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    nanoshade_fuzz::compile(nanoshade::Language::Glsl, bytes)
});
