//! The reader of SPIR-V, and all the passes on what it takes.
#![no_main]

use nanoshade::{MemoryIncludes, Options, SourceFile};
use nanoshade_fuzz::judge;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let module = [&0x0723_0203u32.to_le_bytes(), bytes.get(4..).unwrap_or_default()].concat();
    let compile = |file: SourceFile| {
        nanoshade::compile("input", &file.text, &Options::default(), &mut MemoryIncludes::default())
    };
    match SourceFile::read_from("input", &module[..]).and_then(compile) {
        Ok(compiled) => judge(&compiled.warnings),
        Err(report) => judge(&report),
    }
});
