//! SPIR-V as text that `spirv-as` turns back into the same words.

use rspirv::binary::{Disassemble, ParseState};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::Op;
use std::collections::HashMap;

/// A few comments, and then the assembly of each instruction. A string may have line ends in it.
pub fn disassemble(words: &[u32]) -> Result<Vec<String>, ParseState> {
    let module = dr::load_words(words)?;
    let types: HashMap<_, _> =
        module.types_global_values.iter().map(|ty| (ty.result_id, ty)).collect();
    let (text, mut globals) = (module.disassemble(), module.global_inst_iter());
    // rspirv writes a line for each instruction, but gets strings and some constants wrong.
    let line = |line: &str| match (!line.starts_with(';')).then(|| globals.next()).flatten() {
        Some(global) => spell(global, types.get(&global.result_type).copied()),
        None => line.into(),
    };
    Ok(text.lines().map(line).collect())
}

fn spell(instruction: &Instruction, ty: Option<&Instruction>) -> String {
    let ty = ty.filter(|_| matches!(instruction.class.opcode, Op::Constant | Op::SpecConstant));
    let operand =
        |operand: &Operand| match (operand, ty.map(|ty| (ty.class.opcode, &ty.operands[..]))) {
            (Operand::LiteralString(text), _) => {
                format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
            }
            (&Operand::LiteralBit32(bits), Some((Op::TypeInt, [_, Operand::LiteralBit32(1)]))) => {
                bits.cast_signed().to_string()
            }
            (&Operand::LiteralBit32(bits), Some((Op::TypeFloat, _))) => {
                in_hexadecimal(bits.into(), 8, 23)
                    .unwrap_or_else(|| format!("{:?}", f32::from_bits(bits)))
            }
            (&Operand::LiteralBit64(bits), Some((Op::TypeFloat, _))) => {
                in_hexadecimal(bits, 11, 52)
                    .unwrap_or_else(|| format!("{:?}", f64::from_bits(bits)))
            }
            _ => operand.disassemble(),
        };
    let bare = Instruction { operands: Vec::new(), ..instruction.clone() }.disassemble();
    instruction.operands.iter().map(operand).fold(bare, |line, operand| line + " " + &operand)
}

/// An infinity, a NaN or a subnormal number, which decimals cannot be trusted with.
fn in_hexadecimal(bits: u64, exponent_bits: u32, fraction_bits: u32) -> Option<String> {
    let (highest, fraction) = ((1 << exponent_bits) - 1, bits & ((1 << fraction_bits) - 1));
    let (whole, power) = match bits >> fraction_bits & highest {
        0 if fraction != 0 => (0, 1 - (highest / 2) as i64),
        exponent if exponent == highest => (1, 1 + (highest / 2) as i64),
        _ => return None,
    };
    let sign = if bits >> (exponent_bits + fraction_bits) == 0 { "" } else { "-" };
    let digits = fraction_bits.div_ceil(4);
    Some(format!(
        "{sign}0x{whole}.{:01$x}p{power:+}",
        fraction << (4 * digits - fraction_bits),
        digits as usize
    ))
}
