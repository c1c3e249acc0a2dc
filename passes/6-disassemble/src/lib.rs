//! Reads Direct3D's bytecode from any compiler, and lists it as assembly in the style of fxc's.
//!
//! The bytes are not trusted: whatever is cut short or unknown is an error that says so.

mod bytes;
mod constant_table;
mod container;
mod definitions;
mod effect;
mod level_9;
mod listing;
mod model_3;
mod model_4;
mod text;

pub use constant_table::constant_names;
pub use container::{Container, Element, FEATURES};
pub use level_9::Level9;
pub use listing::Style;

use bytes::Bytes;

/// What was read, or what is wrong with the bytes.
pub type Result<T> = std::result::Result<T, String>;

/// The assembly of a DXBC container, a shader of Direct3D 9, or an `fx_2_0` effect.
pub fn disassemble(bytes: &[u8], style: Style) -> Result<String> {
    match bytes {
        [b'D', b'X', b'B', b'C', ..] => Container::read(bytes)?.list(style),
        [_, _, 0xfe | 0xff, 0xff, ..] => model_3::list(Bytes(bytes), style),
        [0x01, 0x09, 0xff, 0xfe, ..] => effect::list(Bytes(bytes), style),
        _ => Err("it is neither DXBC nor the bytecode of Direct3D 9".into()),
    }
}
