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
    check_scalars(p)?;
    let (mut interface, mut resources) = (interface::Taken::default(), resources::Seen::default());
    p.globals().iter().try_for_each(|&var| {
        let checked = interface.add(p, header.stage, var).and_then(|()| resources.add(p, var));
        checked.map_err(|message| {
            Diagnostic::error(p.declared_at(var), format!("`{}` {message}", p.name(var)))
        })
    })
}

/// The back end has no capabilities or conversions for the other sizes of scalar.
fn check_scalars(p: &dyn Program) -> Result<()> {
    let unsupported = |ty| {
        let scalar = p.column(p.innermost(ty))?.scalar;
        (scalar != Scalar::Bool && !scalar.is_portable()).then_some(scalar)
    };
    if !(0..p.type_count()).any(|ty| unsupported(TypeId::from_index(ty)).is_some()) {
        return Ok(());
    }
    let made = |inst| p.results(inst).find_map(|def| unsupported(p.type_of(def.value())));
    let in_code =
        p.find(|inst| made(inst).is_some()).and_then(|inst| Some((p.span(inst), made(inst)?)));
    let in_variable = |var| Some((p.declared_at(var), unsupported(p.type_at(var))?));
    in_code.or_else(|| p.variables().find_map(in_variable)).map_or(Ok(()), |(span, scalar)| {
        let name = nanopass::Keyword::keyword(&scalar);
        Err(Diagnostic::error(span, format!("`{name}` is not supported in SPIR-V")))
    })
}
