//! The preprocessor, in both languages.
#![no_main]

use nanoshade::{Options, SourceFile};
use nanoshade_fuzz::{includes, judge};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["input.glsl", "input.hlsl"] {
        let Ok(file) = SourceFile::read_from(name, bytes) else { return };
        match nanoshade::preprocess(&file, &Options::default(), &mut includes(&file.text)) {
            Ok((_, said)) | Err(said) => judge(&said),
        }
    }
});
