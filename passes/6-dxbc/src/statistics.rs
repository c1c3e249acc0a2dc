//! The `STAT` chunk: how many instructions there are of each kind.

use crate::internal::*;
use nanoshade_bytecode::Chunk;

/// The word that counts an instruction, by its name.
fn counter(name: &str) -> Option<usize> {
    Some(match name {
        "add" | "mul" | "mad" | "div" | "dp" | "min" | "max" | "eq" | "ne" | "lt" | "ge"
        | "frc" | "sqrt" | "rsq" | "exp" | "log" | "sincos" => 4,
        "itof" | "utof" | "ftoi" | "ftou" | "f32tof16" | "f16tof32" => 21,
        "ret" | "else" | "break" => 7,
        "if" | "loop" => 8,
        "cut" => 12,
        "emit" => 13,
        "sample" | "sample_l" => 14,
        "sample_c" | "sample_c_lz" => 16,
        "sample_b" => 17,
        "sample_d" => 18,
        "mov" => 19,
        "movc" => 20,
        "not" | "and" | "or" | "xor" => 6,
        name => {
            let starts = [
                ("round", 4),
                ("deriv", 4),
                ("ld", 15),
                ("sync", 34),
                ("imm_", 35),
                ("atomic", 35),
                ("store", 36),
                ("i", 5),
                ("u", 6),
            ];
            starts.into_iter().find(|(start, _)| name.starts_with(start))?.1
        }
    })
}

pub fn chunk(model: Model, code: &[Instruction]) -> Chunk {
    let mut words = [0; 37];
    for instruction in code {
        let (setting, numbers) = (instruction.token >> 11, &instruction.trailer);
        match instruction.opcode() {
            95..=103 => words[3] += 1,
            104 => words[1] = numbers[0].max(words[1]),
            105 => words[10] += numbers[1],
            93 => words[23] = setting,
            92 => words[24] = setting,
            94 => words[25] = numbers[0],
            206 => words[29] = numbers[0],
            147 | 148 => words[30] = setting,
            151 => words[31] = setting,
            150 => words[32] = setting,
            149 => words[33] = setting,
            _ if instruction.is_declaration() => {}
            _ => [0].into_iter().chain(counter(instruction.name)).for_each(|at| words[at] += 1),
        }
    }
    let mut chunk = Chunk::default();
    chunk.words(&words[..if model >= Model::Sm5 { 37 } else { 29 }]);
    chunk
}
