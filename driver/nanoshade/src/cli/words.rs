//! A SPIR-V module's words, as the files that builds ask for.

use super::assembly;
use super::messages::{Failed, error};
use rspirv::spirv::Op;

/// The words before a module's first instruction.
const HEADER: usize = 5;

/// Hexadecimal numbers with commas between them, `per_row` to a line.
pub fn numbers(words: &[u32], per_row: usize, indent: &str) -> String {
    let row = |row: &[u32]| {
        indent.to_owned()
            + &Vec::from_iter(row.iter().map(|word| format!("{word:#010x}"))).join(",")
    };
    Vec::from_iter(words.chunks(per_row).map(row)).join(",\n")
}

pub fn assembly(words: &[u32]) -> Result<String, Failed> {
    assembly::disassemble(words).map_err(|cause| error(format!("cannot disassemble: {cause}")))
}

/// The names of a module's extensions.
pub fn extensions(words: &[u32]) -> Vec<String> {
    let name = |instruction: &[u32]| {
        let bytes: Vec<_> = instruction[1..]
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .take_while(|&byte| byte != 0)
            .collect();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    instructions(words)
        .filter(|instruction| opcode(instruction) == Some(Op::Extension))
        .map(name)
        .collect()
}

fn opcode(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xffff)
}

fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = words.get(HEADER..).unwrap_or_default();
    std::iter::from_fn(move || {
        rest.split_off(..(*rest.first()? as usize >> 16).clamp(1, rest.len()))
    })
}

/// The same module with no names for its ids.
pub fn without_names(words: &[u32]) -> Vec<u32> {
    let kept = instructions(words)
        .filter(|instruction| !matches!(opcode(instruction), Some(Op::Name | Op::MemberName)));
    words.iter().take(HEADER).chain(kept.flatten()).copied().collect()
}

/// The value of `flag`, if C takes it as the name of an array.
pub fn c_name(flag: &str, text: String) -> Result<String, String> {
    let is_name = text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    match is_name && text.starts_with(|first: char| !first.is_ascii_digit()) {
        true => Ok(text),
        false => Err(format!("{flag} needs a name in C, and `{text}` is not one")),
    }
}
