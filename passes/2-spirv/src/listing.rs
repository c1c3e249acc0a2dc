//! A module as text: on each line an instruction's assembly, a semicolon, and its words.

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::{dr, spirv};

const START: &str = "SPIR-V module ;";
const HEADER_WORDS: usize = 5;
const MATRIX_LENGTH: u32 = spirv::Op::CooperativeMatrixLengthKHR as u32;

/// Whether a file starts as SPIR-V does, in either order of bytes.
pub fn is_binary(bytes: &[u8]) -> bool {
    [spirv::MAGIC_NUMBER.to_le_bytes(), spirv::MAGIC_NUMBER.to_be_bytes()]
        .iter()
        .any(|magic| bytes.starts_with(magic))
}

/// Whether a text is one that [`list`] has made.
pub fn is_listing(text: &str) -> bool {
    text.starts_with(START)
}

struct Lines<'a> {
    rest: &'a [u32],
    text: String,
}

impl Lines<'_> {
    fn end_line(&mut self, count: usize) -> ParseAction {
        let (words, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.text.extend(words.iter().map(|word| format!(" {word:x}")).chain(["\n".into()]));
        self.rest = rest;
        ParseAction::Continue
    }
}

impl Consumer for Lines<'_> {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        self.text += START;
        self.end_line(HEADER_WORDS)
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        let assembly = unknown(self.rest).unwrap_or_else(|| instruction.disassemble());
        self.text.extend(
            assembly.chars().take(200).filter(|letter| !letter.is_control()).chain(" ;".chars()),
        );
        self.end_line(self.rest.first().map_or(0, |first| *first as usize >> 16))
    }
}

/// The listing of a module, or why it is none.
pub fn list(bytes: &[u8]) -> Result<String, String> {
    let (words, []) = bytes.as_chunks() else {
        return Err("the SPIR-V is not valid: it ends inside a word".into());
    };
    let read = if bytes.starts_with(&spirv::MAGIC_NUMBER.to_be_bytes()) {
        u32::from_be_bytes
    } else {
        u32::from_le_bytes
    };
    let words: Vec<_> = words.iter().copied().map(read).collect();
    let mut lines = Lines { rest: &words, text: String::new() };
    parse_words(for_the_parser(&words)?, &mut lines)
        .map_err(|error| format!("the SPIR-V is not valid: {error}"))?;
    Ok(lines.text)
}

/// The assembly of the instruction that `words` start with, if its opcode or its capability is newer than rspirv.
fn unknown(words: &[u32]) -> Option<String> {
    let opcode = words.first()? & 0xffff;
    match spirv::Op::from_u32(opcode) {
        None => Some(format!("Op{opcode}")),
        Some(spirv::Op::Capability) => {
            let &number =
                words.get(1).filter(|&&number| spirv::Capability::from_u32(number).is_none())?;
            Some(format!("OpCapability {number}"))
        }
        Some(_) => None,
    }
}

/// rspirv panics on an instruction that runs past the end, and misreads some specialisations. So it gets each of
/// those as the instruction that it wraps, and an `OpNop` for one that it does not know.
fn for_the_parser(words: &[u32]) -> Result<Vec<u32>, String> {
    let (mut at, mut plain) =
        (HEADER_WORDS, Vec::from_iter(words.iter().copied().take(HEADER_WORDS)));
    while let Some(&first) = words.get(at) {
        let invalid = |problem| {
            Err(format!("the SPIR-V is not valid: the instruction at word {at} {problem}"))
        };
        match (
            words.get(at..at + (first as usize >> 16)),
            first & 0xffff == spirv::Op::SpecConstantOp as u32,
        ) {
            (None | Some([]), _) => return invalid("has a wrong length"),
            (
                Some(
                    &[_, ty, id, inner @ (79..=82 | 109..=200 | MATRIX_LENGTH), ref operands @ ..],
                ),
                true,
            ) => plain.extend([&[((first >> 16) - 1) << 16 | inner, ty, id], operands].concat()),
            (Some(_), true) => return invalid("cannot be specialised"),
            (Some(instruction), false) if unknown(instruction).is_some() => {
                plain.push(1 << 16 | spirv::Op::Nop as u32)
            }
            (Some(instruction), false) => plain.extend(instruction),
        }
        at += first as usize >> 16;
    }
    Ok(plain)
}

/// The words of one line of a listing.
pub(crate) fn words(line: &str) -> Option<Vec<u32>> {
    line.rsplit_once(';')?
        .1
        .split_whitespace()
        .map(|word| u32::from_str_radix(word, 16).ok())
        .collect()
}

/// The module that a listing, or some of its lines, stand for.
pub fn unlist(listing: &str) -> Vec<u8> {
    listing.lines().filter_map(words).flatten().flat_map(u32::to_le_bytes).collect()
}
