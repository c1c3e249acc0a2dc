//! Vulkan's rules for a shader as a whole, which no one form can check.
//!
//! The front ends keep them, with better messages. IR text and a user's pass may not.

mod interface;
mod modes;
mod resources;

use crate::internal::*;
use nanopass::{Diagnostic, Program};

/// A broken rule.
type Checked = std::result::Result<(), String>;

pub fn check(p: &dyn Program, header: &Header) -> Result<()> {
    modes::check(header)
        .map_err(|message| Diagnostic::error(p.function(p.entry()).span, message))?;

    let (mut interface, mut resources) = (interface::Taken::default(), resources::Seen::default());
    p.globals().iter().try_for_each(|&var| {
        let checked = interface.add(p, header.stage, var).and_then(|()| resources.add(p, var));
        checked.map_err(|message| {
            Diagnostic::error(p.declared_at(var), format!("`{}` {message}", p.name(var)))
        })
    })
}
