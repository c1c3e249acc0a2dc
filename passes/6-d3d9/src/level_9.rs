//! The `Aon9` chunk: Direct3D 9's bytecode, and the tables that tell Direct3D 11's runtime how to
//! fill its registers from the buffers, textures and samplers that the application binds.

use crate::constant_table::pair;
use crate::internal::*;
use crate::uniforms::Uniform;
use nanoshade_bytecode::Chunk;
use nanoshade_reflect::{Member, Type};

/// The chunk for a shader's `tokens`.
pub fn chunk(e: &Emitter, version: u32, tokens: Chunk) -> Result<Vec<u8>> {
    let (mut constants, mut counts) = (Vec::new(), Vec::new());
    for uniform in e.uniforms.used() {
        let buffer = register(e, uniform.var, RegisterClass::B)?;
        match uniform.file {
            File::INTEGERS => counts.extend(loop_counts(uniform, buffer)),
            _ => constants.extend(copies(uniform, buffer)),
        }
    }
    let mut samplers = Vec::new();
    for (target, [(texture, layer), (sampler, element)]) in e.samplers.sources() {
        let texture = register(e, texture, RegisterClass::T)? + layer;
        let sampler = register(e, sampler, RegisterClass::S)? + element;
        samplers.push(vec![texture | sampler << 8 | target << 16]);
    }
    // The only constant of the runtime's own is of kind 0.
    let offset = Vec::from_iter(e.uniforms.position_offset.map(|at| vec![pair(0u32, at.1)]));

    let mut chunk = Chunk::default();
    chunk.words(&[0; 9]);
    let mut table = |rows: &[Vec<u32>]| pair(rows.len() as u32, chunk.words(&rows.concat()));
    let samplers = table(&samplers);
    let tables = [table(&constants), table(&counts), table(&[]), samplers, table(&offset)];
    chunk.patch(0, &[chunk.end() + tokens.end(), version, tokens.end(), chunk.end()]);
    chunk.patch(16, &tables);
    Ok([chunk.0, tokens.0].concat())
}

/// The first register of a variable in shader model 4.
fn register(e: &Emitter, var: Var, class: RegisterClass) -> Result<u32> {
    let given = qualifiers_of(e.p, var).into_iter().flatten().find_map(|said| match *said {
        Qualifier::Register(own, first) if own == class => Some(first),
        _ => None,
    });
    given.ok_or_else(|| {
        let (name, letter) = (e.p.name(var), class.letter());
        let message = format!("{} can only read `{name}` through a `{letter}` register", e.profile);
        Diagnostic::error(e.p.declared_at(var), message)
    })
}

/// For each `i` register: the buffer, row and component of its count.
fn loop_counts(uniform: &Uniform, buffer: u32) -> impl Iterator<Item = Vec<u32>> {
    let words = (uniform.first_row..).zip(uniform.registers.clone());
    words.map(move |(word, target)| vec![pair(buffer, word / 4), pair(word % 4, target)])
}

/// For each run of rows that are converted alike: where it comes from and goes to, and how.
fn copies(uniform: &Uniform, buffer: u32) -> Vec<Vec<u32>> {
    let conversions = |row: u32| {
        let of = |lane: u32| conversion(&uniform.block.members, 16 * row + 4 * lane);
        u32::from_le_bytes([0, 1, 2, 3].map(of))
    };
    let rows = (uniform.first_row..).zip(uniform.registers.clone());
    let rows: Vec<_> = rows.map(|(row, target)| (row, target, conversions(row))).collect();
    let copy = |run: &[(u32, u32, u32)]| {
        let (row, target, conversions) = run[0];
        vec![pair(buffer, row), pair(run.len() as u32, target), conversions]
    };
    rows.chunk_by(|one, next| one.2 == next.2).map(copy).collect()
}

/// How the runtime makes a float of the word at some byte: 0 if it is one, 1 from a `bool`, 2 from
/// an `int` and 3 from a `uint`.
fn conversion(members: &[Member], byte: u32) -> u8 {
    let before = members.iter().filter(|member| member.offset <= byte);
    let Some(member) = before.max_by_key(|member| member.offset) else { return 0 };
    let (mut ty, mut byte) = (&member.ty, byte - member.offset);
    while let Type::Array { stride, element, .. } = ty {
        (ty, byte) = (element, byte % stride.unwrap_or(16).max(1));
    }
    let (scalar, lanes) = match *ty {
        Type::Struct { ref members, .. } => return conversion(members, byte),
        Type::Scalar { scalar } => (scalar, 1),
        Type::Vector { scalar, lanes } => (scalar, lanes.into()),
        Type::Matrix { scalar, .. } => (scalar, 16),
        Type::Array { .. } => return 0,
    };
    match scalar {
        _ if byte / 4 >= lanes => 0,
        _ if member.is_bool => 1,
        Scalar::I32 => 2,
        Scalar::U32 => 3,
        _ => 0,
    }
}
