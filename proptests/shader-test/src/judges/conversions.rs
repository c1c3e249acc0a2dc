//! Direct3D's `ftou` gives zero for a negative number or a NaN. vkd3d-compiler 1.2 translates it to a conversion
//! that Vulkan leaves undefined for those, so the translation is mended.

use spirv::{GlslStd450Op, Op};
use std::collections::{HashMap, HashSet};

fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

/// A module in which each conversion to an unsigned integer takes at least zero.
pub fn clamp_conversions(module: &[u32]) -> Option<Vec<u32>> {
    let (header, mut rest) = module.split_first_chunk::<5>()?;
    let (mut header, mut ids) = (*header, header[3]..);
    let (import, mut floats, mut types) = (ids.next()?, HashSet::new(), HashMap::new());
    let (mut declarations, mut code) = (Vec::new(), Vec::new());
    while let Some(&first) = rest.first() {
        let mut words = rest.split_off(..(first >> 16).max(1) as usize)?.to_vec();
        let op = Op::from_u32(first & 0xffff)?;
        match (op, &mut words[1..]) {
            (Op::MemoryModel, _) => {
                let name = b"GLSL.std.450\0\0\0\0"
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u32::from_le_bytes(word));
                declarations.extend(instruction(
                    Op::ExtInstImport,
                    &Vec::from_iter([import].into_iter().chain(name)),
                ));
            }
            (Op::TypeFloat, [id, ..]) => _ = floats.insert(*id),
            (Op::TypeVector, [id, lane, _]) if floats.contains(lane) => _ = floats.insert(*id),
            (Op::ConvertFToU, [_, _, operand]) => {
                let (ty, zero, clamped) = (*types.get(operand)?, ids.next()?, ids.next()?);
                declarations.extend(instruction(Op::ConstantNull, &[ty, zero]));
                code.extend(instruction(
                    Op::ExtInst,
                    &[ty, clamped, import, GlslStd450Op::NMax as u32, *operand, zero],
                ));
                *operand = clamped;
            }
            (_, [ty, id, ..]) if floats.contains(ty) => _ = types.insert(*id, *ty),
            _ => {}
        }
        if code.is_empty() && op != Op::Function { &mut declarations } else { &mut code }
            .extend(words);
    }
    header[3] = ids.start;
    Some([&header[..], &declarations, &code].concat())
}
