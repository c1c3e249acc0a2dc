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

/// The same module with no names for its ids.
pub fn without_names(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER.min(words.len()));
    let mut kept = header.to_vec();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
        if !matches!(Op::from_u32(first & 0xffff), Some(Op::Name | Op::MemberName)) {
            kept.extend(instruction);
        }
    }
    kept
}
