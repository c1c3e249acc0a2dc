//! IR text: one printer and one parser for every IR. `docs/ir-text.md` gives the format.

mod labels;
mod lexer;
mod listing;
mod parser;
mod printer;
mod reader;
mod succession;

pub use listing::{Line, Listing};
pub use parser::Parser;
pub use printer::{Printer, print, print_field, print_form, print_type};
pub(crate) use reader::parse_any;
pub use reader::{ir_name, parse};

/// The word that IR text starts with.
pub const MAGIC: &str = "nanoshade-ir";
/// The version of the format that is printed.
pub const VERSION: u32 = 1;
