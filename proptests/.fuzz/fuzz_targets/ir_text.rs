//! The parser of IR text. What it takes must print as text that it takes too.
#![no_main]

use nanoshade::nanopass::{IrInfo, Span, text};
use std::sync::LazyLock;

static IRS: LazyLock<Vec<&IrInfo>> =
    LazyLock::new(|| nanoshade::Extras::default().ladder().node_weights().copied().collect());

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some(ir) = IRS.iter().find(|ir| text::ir_name(input) == Some(ir.name)) else { return };
    if let Ok(program) = ir.parse(input, Span(1)) {
        let printed = text::print(&*program);
        if let Err(error) = ir.parse(&printed, Span(1)) {
            panic!("{error}\n{printed}");
        }
    }
});
