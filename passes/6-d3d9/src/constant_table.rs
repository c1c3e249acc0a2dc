//! The `CTAB` comment, from which an application learns where its uniforms and samplers go.

use crate::Purpose;
use crate::internal::*;
use crate::samplers::Entry;
use crate::uniforms::Uniform;
use nanoshade_bytecode::{Chunk, Description};
use std::ops::Range;

/// A uniform or a sampler, in one set of registers.
struct Constant<'a> {
    name: String,
    file: File,
    registers: Range<u32>,
    ty: Description<'a>,
    /// Whether the source chose its register.
    is_placed: bool,
    /// The words of its default value, if it has one.
    initial: Vec<u32>,
}

/// The length of a comment has 15 bits, and counts words.
const LONGEST: u32 = 0x7ffe * 4;

/// In the order of their names, as Direct3D searches them.
fn constants<'a>(e: &Emitter<'a>) -> Vec<Constant<'a>> {
    let uniforms = e.uniforms.used().map(|uniform| numbers(e, uniform));
    let mut all: Vec<_> = uniforms.chain(e.samplers.entries().map(sampler)).collect();
    all.sort_by(|one, other| (&one.name, one.file).cmp(&(&other.name, other.file)));
    all
}

/// The members of a GLSL block may share registers, so the block is one array of vectors.
fn numbers<'a>(e: &Emitter, uniform: &Uniform<'a>) -> Constant<'a> {
    let (p, &Uniform { var, block, member, file, ref registers, .. }) = (e.p, uniform);
    let vectors = Description {
        name: "float4".into(),
        class: 1,
        scalar: 3,
        rows: 1,
        columns: 4,
        elements: uniform.size(),
        ..Default::default()
    };
    let (name, ty) = member.map_or((block.name.clone(), vectors), |member| {
        (p.name(var).to_string(), Description::of(member))
    });
    let (empty, rows) = (
        if file == File::BOOLS {
            &[0][..]
        } else if file == File::INTEGERS {
            &[0, 0, 1, 0]
        } else {
            &[0; 4]
        },
        uniform.size(),
    );
    // Every parameter of an effect has a default value, if only zero.
    let has_none = block.initial.is_empty() && e.options.purpose == Purpose::Shader;
    let mut initial = empty.repeat(if has_none { 0 } else { rows.min(LONGEST) as usize });
    for given in &block.initial {
        let (at, number) = (
            uniform.row(given.offset) as usize * empty.len()
                + given.offset as usize / 4 % empty.len(),
            given.value.number(),
        );
        if let Some(word) = initial.get_mut(at) {
            *word = match file {
                File::BOOLS => u32::from(number != 0.0),
                File::INTEGERS => number as i32 as u32,
                _ => (number as f32).to_bits(),
            };
        }
    }
    let is_placed =
        qualifiers_of(p, var).and_then(Claim::first).is_some_and(|of| of.wish.is_some());
    Constant { name, file, registers: registers.clone(), ty, is_placed, initial }
}

fn sampler<'a>(entry: &Entry) -> Constant<'a> {
    let (name, scalar) = match entry.shapes.values().next() {
        Some(Dimension::D1) => ("sampler1D", 11),
        Some(Dimension::D3) => ("sampler3D", 13),
        Some(Dimension::Cube) => ("samplerCUBE", 14),
        _ => ("sampler2D", 12),
    };
    // fxc gives a pair the type of its texture, which is five numbers lower.
    let scalar = if entry.texel_lanes.is_some() { scalar - 5 } else { scalar };
    let elements = if entry.length > 1 { entry.length } else { 0 };
    let ty = Description {
        name: name.into(),
        class: 4,
        scalar,
        rows: 1,
        columns: entry.texel_lanes.unwrap_or(1).into(),
        elements,
        ..Default::default()
    };
    Constant {
        name: entry.name.clone(),
        file: File::SAMPLER,
        registers: entry.registers.clone(),
        ty,
        is_placed: entry.wish.is_some(),
        initial: Vec::new(),
    }
}

pub fn pair(low: impl Into<u32>, high: impl Into<u32>) -> u32 {
    low.into() & 0xffff | high.into() << 16
}

/// The flags that fxc records: `D3DXSHADER_NO_PRESHADER` outside an effect, and one more in a pass.
fn flags(purpose: Purpose) -> u32 {
    match purpose {
        Purpose::Shader | Purpose::Preshader(_) => 0x100,
        Purpose::EffectParameter => 0,
        Purpose::EffectPass => 0x2000_0000,
    }
}

pub fn build(e: &Emitter, version: u32, target: &str) -> Result<Chunk> {
    const SETS: [File; 4] = [File::BOOLS, File::INTEGERS, File::FLOATS, File::SAMPLER];
    let (constants, mut chunk) = (constants(e), Chunk::default());
    chunk.words(&[0; 7]);
    let table = chunk.words(&vec![0; 5 * constants.len()]);
    for (position, Constant { name, file, registers, ty, is_placed, initial }) in
        (0..).zip(&constants)
    {
        let set = SETS.iter().position(|set| set == file).unwrap_or_default() as u32;
        let (name, ty) = (chunk.string(name), describe(&mut chunk, ty));
        let initial = if initial.is_empty() { 0 } else { chunk.words(initial) };
        // In the reserved field, fxc repeats a register that the source chose.
        let count =
            pair(registers.len() as u32, if *is_placed { registers.start << 2 | 2 } else { 0 });
        chunk.patch(table + 20 * position, &[name, pair(set, registers.start), count, ty, initial]);
    }
    let (target, creator) = (chunk.string(target), chunk.string("nanoshade"));
    chunk.patch(
        0,
        &[table, creator, version, constants.len() as u32, table, flags(e.options.purpose), target],
    );
    e.fits(chunk.end(), LONGEST, "bytes for its table of constants").map(|()| chunk)
}

fn describe(chunk: &mut Chunk, ty: &Description) -> u32 {
    const UINT: u16 = 19;
    const INT: u16 = 2;
    let (scalar, count) =
        (if ty.scalar == UINT { INT } else { ty.scalar }, ty.members.len() as u32);
    // MojoShader checks the bounds as if the members came right after their struct.
    let table = if count == 0 { 0 } else { chunk.end() + 16 };
    let start = chunk.words(&[
        pair(ty.class, scalar),
        pair(ty.rows, ty.columns),
        pair(ty.elements.max(1), count),
        table,
    ]);
    chunk.words(&vec![0; 2 * ty.members.len()]);
    for (position, member) in (0..).zip(ty.members) {
        let words = [chunk.string(&member.name), describe(chunk, &Description::of(member))];
        chunk.patch(table + 8 * position, &words);
    }
    start
}
