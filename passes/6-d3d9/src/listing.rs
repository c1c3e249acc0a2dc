//! Assembly, under the tables that fxc puts in its comments.

use crate::constant_table::{Constant, constants};
use crate::internal::*;
use nanoshade_bytecode::{Notes, table};

pub fn list(e: &Emitter, code: &[Instruction]) -> String {
    let (mut notes, mut constants) = (Notes::default(), constants(e));
    let mut parameters: Vec<_> =
        constants.iter().map(|of| format!("  {}", of.ty.declare(&of.name))).collect();
    parameters.dedup();
    notes.section("Parameters:", parameters);
    constants.sort_by_key(|constant| (constant.file, constant.registers.start));
    let row = |Constant { name, file, registers, .. }: &Constant| {
        [name.clone(), Register(*file, registers.start).to_string(), registers.len().to_string()]
    };
    if !constants.is_empty() {
        notes.section(
            "Registers:",
            table(["Name", "Reg", "Size"], [30, 5, 4], constants.iter().map(row)),
        );
    }
    let (mut text, mut depth) = (format!("{}\n    {}\n", notes.text(), e.profile), 2);
    for instruction in code {
        let name = instruction.name.split('_').next().unwrap_or_default();
        depth -= usize::from(matches!(name, "else" | "endif" | "endrep"));
        text += &format!("{}{instruction}\n", "  ".repeat(depth));
        depth += usize::from(matches!(name, "else" | "if" | "rep"));
    }
    let (all, for_textures) = crate::limits::slots(code);
    let kinds = format!(" ({for_textures} texture, {} arithmetic)", all - for_textures);
    format!(
        "{text}\n// approximately {all} instruction slots used{}\n",
        if for_textures > 0 { &kinds } else { "" }
    )
}
