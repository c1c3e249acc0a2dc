//! The container: its chunks, and the checksum that Direct3D verifies.

use crate::elements::Element;
use crate::internal::*;
use crate::signature::Side;
use crate::{definitions, features, root_signature, statistics};
use nanoshade_bytecode::Chunk;

/// A stage's number in a program, and its mark in the resource definitions.
pub fn stage_codes(stage: Stage) -> (u32, u32) {
    match stage {
        Stage::Fragment => (0, 0xffff),
        Stage::Vertex => (1, 0xfffe),
        Stage::Geometry => (2, 0x4753),
        Stage::TessControl => (3, 0x4853),
        Stage::TessEvaluation => (4, 0x4453),
        // The stages that only Vulkan has are refused before this.
        _ => (5, 0x4353),
    }
}

/// The signatures that a stage has, in the container's order.
pub fn sides(stage: Stage) -> &'static [Side] {
    match stage {
        Stage::TessControl => &[Side::Input, Side::Output, Side::Patch],
        Stage::TessEvaluation => &[Side::Input, Side::Patch, Side::Output],
        _ => &[Side::Input, Side::Output],
    }
}

pub fn build(e: &Emitter, code: &[Instruction]) -> Result<Vec<u8>> {
    let (stage, is_reflected) = (e.header.stage, !e.options.strip_reflection);
    let mut chunks = Vec::from_iter(is_reflected.then(|| (b"RDEF", definitions::chunk(e))));
    for &side in sides(stage) {
        let is_written = side == Side::Output || side == Side::Patch && stage == Stage::TessControl;
        let has_streams =
            (stage, side) == (Stage::Geometry, Side::Output) && e.options.model >= Model::Sm5;
        let (tag, words) = match e.interface.has_minimum_precision() {
            true => ([b"ISG1", b"OSG1", b"PSG1"][side as usize], 0..8),
            false if has_streams => (b"OSG5", 0..7),
            false => ([b"ISGN", b"OSGN", b"PCSG"][side as usize], 1..7),
        };
        chunks.push((tag, signature(e.interface.elements(side), is_written, words)));
    }
    chunks.push((if e.options.model >= Model::Sm5 { b"SHEX" } else { b"SHDR" }, program(e, code)));
    let flags = features::needed(e);
    chunks.extend((flags != 0).then(|| (b"SFI0", Chunk(u64::from(flags).to_le_bytes().into()))));
    chunks.extend(root_signature::chunk(e)?.map(|chunk| (b"RTS0", chunk)));
    chunks.extend(is_reflected.then(|| (b"STAT", statistics::chunk(e.options.model, code))));

    Ok(pack(chunks))
}

/// A container of these chunks, each after its tag.
pub fn pack(chunks: Vec<(&[u8; 4], Chunk)>) -> Vec<u8> {
    let mut file = Chunk(b"DXBC".into());
    file.words(&[0, 0, 0, 0, 1, 0, chunks.len() as u32]);
    let table = file.words(&vec![0; chunks.len()]);
    for (position, (tag, chunk)) in (0..).zip(chunks) {
        let start = file.words(&[u32::from_le_bytes(*tag), chunk.end()]);
        file.patch(table + 4 * position, &[start]);
        file.0.extend(chunk.0);
    }
    file.patch(24, &[file.end()]);
    file.patch(4, &checksum(&file.0[20..]));
    file.0
}

fn program(e: &Emitter, code: &[Instruction]) -> Chunk {
    let (major, minor) = e.options.model.version();
    let mut tokens = vec![stage_codes(e.header.stage).0 << 16 | major << 4 | minor, 0];
    code.iter().for_each(|instruction| instruction.encode(&mut tokens));
    tokens[1] = tokens.len() as u32;
    let mut chunk = Chunk::default();
    chunk.words(&tokens);
    chunk
}

/// The elements in the order of their registers.
pub fn sorted(elements: &[Element]) -> Vec<&Element> {
    let mut sorted = Vec::from_iter(elements);
    // Of those with no register, fxc lists the coverage before the depth.
    sorted.sort_by_key(|of| (of.stream, of.register, of.first, of.scalar == Scalar::F32));
    sorted
}

/// An input lists the components that are read, and an output those that are never written.
/// Each kind of chunk has a range of an element's `words`.
fn signature(elements: &[Element], is_written: bool, words: std::ops::Range<usize>) -> Chunk {
    let (mut chunk, size) = (Chunk::default(), words.len() as u32);
    chunk.words(&[elements.len() as u32, 8]);
    let table = chunk.words(&vec![0; size as usize * elements.len()]);
    for (position, element) in (0..).zip(sorted(elements)) {
        let (name, system) =
            (chunk.string(&element.semantic.0), element.system.map_or(0, |system| system.number));
        let scalar = match element.scalar {
            Scalar::F32 => 3,
            Scalar::I32 => 2,
            _ => 1,
        };
        let masks = u32::from_le_bytes([
            element.mask(),
            if is_written { !element.used & 15 } else { element.used },
            0,
            0,
        ]);
        let (stream, precision) = (element.stream, crate::code::precision_code(element.precision));
        let all =
            [stream, name, element.semantic.1, system, scalar, element.register, masks, precision];
        chunk.patch(table + 4 * size * position, &all[words.clone()]);
    }
    chunk
}

/// MD5, except that the last block starts with the length in bits, and ends with a quarter of it.
fn checksum(bytes: &[u8]) -> [u32; 4] {
    let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    let ((whole, rest), bits) = (bytes.as_chunks(), (bytes.len() as u32).wrapping_mul(8));
    md5::block_api::compress(&mut state, whole);
    let mut tail = [rest, &[0x80]].concat();
    let last = if rest.len() < 56 { 0 } else { 64 };
    tail.resize(tail.len().max(last), 0);
    tail.splice(last..last, bits.to_le_bytes());
    tail.resize(last + 60, 0);
    tail.extend((bits >> 2 | 1).to_le_bytes());
    md5::block_api::compress(&mut state, tail.as_chunks().0);
    state
}
