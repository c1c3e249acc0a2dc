//! Instructions and operands, as tokens.

use nanopass::{List, Span};
use nanoshade_ir::MinPrecision;

/// The opcode of a block of data.
pub const DATA: u32 = 53;

/// A file of registers: its name in assembly, and its number in a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct File(pub &'static str, pub u32);

impl File {
    pub const TEMP: Self = Self("r", 0);
    pub const INPUT: Self = Self("v", 1);
    pub const OUTPUT: Self = Self("o", 2);
    pub const INDEXABLE: Self = Self("x", 3);
    pub const IMMEDIATE: Self = Self("l", 4);
    pub const DOUBLES: Self = Self("d", 5);
    pub const SAMPLER: Self = Self("s", 6);
    pub const RESOURCE: Self = Self("t", 7);
    pub const CONSTANTS: Self = Self("cb", 8);
    pub const TABLES: Self = Self("icb", 9);
    pub const RASTERIZER: Self = Self("rasterizer", 14);
    pub const INNER_COVERAGE: Self = Self("vInnerCoverage", 42);
    pub const STREAM: Self = Self("m", 16);
    pub const NULL: Self = Self("null", 13);
    pub const FORK: Self = Self("vForkInstanceID", 23);
    pub const INPUT_POINT: Self = Self("vicp", 25);
    pub const OUTPUT_POINT: Self = Self("vocp", 26);
    pub const PATCH: Self = Self("vpc", 27);
    pub const UAV: Self = Self("u", 30);
    pub const SHARED: Self = Self("g", 31);
    pub const STENCIL: Self = Self("oStencilRef", 41);
}

/// Which components of a register an operand names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The register has none.
    Nothing,
    /// The register has just one.
    Scalar,
    Mask(u8),
    Swizzle([u8; 4]),
    One(u8),
    /// One or four constants, in place of a register.
    Words(List<u32>),
}

/// A constant index, and perhaps a register that is added to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subscript(pub u32, pub Option<Box<Operand>>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub file: File,
    pub indices: Vec<Subscript>,
    pub selection: Selection,
    pub absolute: bool,
    pub negate: bool,
    /// The minimum precision of its register.
    pub precision: Option<MinPrecision>,
    /// Whether invocations that run together may index it differently.
    pub is_non_uniform: bool,
}

/// The number of a minimum precision in an operand.
pub fn precision_code(precision: Option<MinPrecision>) -> u32 {
    match precision {
        None => 0,
        Some(MinPrecision::Min16Float) => 1,
        Some(MinPrecision::Min10Float) => 2,
        Some(MinPrecision::Min16Int | MinPrecision::Min12Int) => 4,
        Some(MinPrecision::Min16Uint) => 5,
    }
}

impl Operand {
    pub fn new(file: File, indices: &[u32]) -> Self {
        let indices = indices.iter().map(|&index| Subscript(index, None)).collect();
        Self {
            file,
            indices,
            selection: Selection::Nothing,
            absolute: false,
            negate: false,
            precision: None,
            is_non_uniform: false,
        }
    }

    pub fn word(word: u32) -> Self {
        Self::new(File::IMMEDIATE, &[]).with(Selection::Words(List::from_slice(&[word])))
    }

    #[must_use]
    pub fn with(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    fn components(&self) -> u8 {
        match self.selection {
            Selection::Mask(mask) => mask,
            Selection::Swizzle(lanes) => lanes.iter().fold(0, |mask, lane| mask | 1 << lane),
            Selection::One(lane) => 1 << lane,
            Selection::Nothing | Selection::Scalar | Selection::Words(_) => 15,
        }
    }

    /// Whether it or one of its indices has any component of a register.
    pub fn needs(&self, other: &Self) -> bool {
        (self.file, &self.indices) == (other.file, &other.indices)
            && self.components() & other.components() != 0
            || self
                .indices
                .iter()
                .any(|index| index.1.as_ref().is_some_and(|plus| plus.needs(other)))
    }

    fn encode(&self, tokens: &mut Vec<u32>) {
        let selection = match &self.selection {
            Selection::Nothing => 0,
            Selection::Scalar => 1,
            Selection::Words(words) => words.len().min(2) as u32,
            Selection::Mask(mask) => 2 | u32::from(*mask) << 4,
            Selection::Swizzle(lanes) => {
                2 | 1 << 2
                    | lanes.iter().rev().fold(0, |all, &lane| all << 2 | u32::from(lane)) << 4
            }
            Selection::One(lane) => 2 | 2 << 2 | u32::from(*lane) << 4,
        };
        let kinds = self.indices.iter().rev().fold(0, |all, index| {
            all << 3 | index.1.as_ref().map_or(0, |_| if index.0 == 0 { 2 } else { 3 })
        });
        let modifier = u32::from(self.negate)
            | u32::from(self.absolute) << 1
            | precision_code(self.precision) << 8
            | u32::from(self.is_non_uniform) << 11;
        let shape = selection | self.file.1 << 12 | (self.indices.len() as u32) << 20 | kinds << 22;
        tokens.push(shape | modifier.min(1) << 31);
        tokens.extend((modifier != 0).then_some(1 | modifier << 6));
        for Subscript(base, plus) in &self.indices {
            tokens.extend((*base != 0 || plus.is_none()).then_some(base));
            plus.iter().for_each(|plus| plus.encode(tokens));
        }
        if let Selection::Words(words) = &self.selection {
            tokens.extend(words);
        }
    }
}

/// An instruction or a declaration.
#[derive(Clone, Debug, Default)]
pub struct Instruction {
    /// How its name in assembly starts, which tells its kind.
    pub name: &'static str,
    /// Its opcode, with any controls from bit 11 up.
    pub token: u32,
    /// The constant offset of a texture's coordinate.
    pub offset: Option<[i32; 3]>,
    pub operands: Vec<Operand>,
    /// The words after the operands.
    pub trailer: Vec<u32>,
    pub span: Span,
}

impl Instruction {
    pub fn new(name: &'static str, token: u32, operands: impl Into<Vec<Operand>>) -> Self {
        Self { name, token, operands: operands.into(), ..Self::default() }
    }

    #[must_use]
    pub fn followed_by(self, words: &[u32]) -> Self {
        Self { trailer: words.into(), ..self }
    }

    /// Has a move write other components of its output too, if those come from the register that it reads.
    pub fn widen(&mut self, to: &Operand, from: &Operand) -> Option<()> {
        let [own_to, own_from] = &mut self.operands[..] else { return None };
        let (&Selection::Mask(own), &Selection::Mask(more)) = (&own_to.selection, &to.selection)
        else {
            return None;
        };
        let is_like =
            |one: &Operand, other: &Operand| *one == other.clone().with(one.selection.clone());
        (to.file == File::OUTPUT
            && own & more == 0
            && is_like(own_to, to)
            && is_like(own_from, from))
        .then_some(())?;
        let pick = |at: usize| match if more >> at & 1 == 1 {
            &from.selection
        } else {
            &own_from.selection
        } {
            Selection::Words(words) => Some(words[at % words.len()]),
            Selection::Swizzle(lanes) => Some(lanes[at].into()),
            Selection::One(lane) => Some((*lane).into()),
            _ => None,
        };
        let all = [pick(0)?, pick(1)?, pick(2)?, pick(3)?];
        own_from.selection = if from.file == File::IMMEDIATE {
            Selection::Words(all[..].into())
        } else {
            Selection::Swizzle(all.map(|lane| lane as u8))
        };
        own_to.selection = Selection::Mask(own | more);
        Some(())
    }

    /// Gives an instruction with two destinations the one that it lacks, from the next, if that is otherwise the same.
    pub fn complete(&mut self, next: &Self) -> Option<()> {
        let ([first, second], sources) = self.operands.split_first_chunk_mut()?;
        let ([next_first, next_second], next_sources) = next.operands.split_first_chunk()?;
        let is_null = |operand: &Operand| operand.file == File::NULL;
        let (first_result, second_result) = match (is_null(first), is_null(second)) {
            (true, false) if is_null(next_second) => (next_first, &*second),
            (false, true) if is_null(next_first) => (&*first, next_second),
            _ => return None,
        };
        // Only the result that is written last may take the place of an operand.
        let is_safe = |result: &Operand| !sources.iter().any(|source| source.needs(result));
        (self.token == next.token
            && *sources == *next_sources
            && [first_result, second_result].iter().all(|result| result.file == File::TEMP)
            && !first_result.needs(second_result)
            && is_safe(first_result)
            && (is_null(second) || is_safe(second_result)))
        .then_some(())?;
        (*first, *second) = (first_result.clone(), second_result.clone());
        Some(())
    }

    pub fn opcode(&self) -> u32 {
        self.token & 0x7ff
    }

    pub fn is_declaration(&self) -> bool {
        self.name.starts_with("dcl_") || self.name.starts_with("hs_")
    }

    pub fn encode(&self, tokens: &mut Vec<u32>) {
        let start = tokens.len();
        tokens.push(self.token | u32::from(self.offset.is_some()) << 31);
        let fields =
            |axes: [i32; 3]| axes.iter().rev().fold(0, |all, &axis| all << 4 | axis as u32 & 15);
        tokens.extend(self.offset.map(|axes| 1 | fields(axes) << 9));
        self.operands.iter().for_each(|operand| operand.encode(tokens));
        tokens.extend(&self.trailer);
        // A block of data has its length among its words.
        if self.opcode() != DATA {
            tokens[start] |= ((tokens.len() - start) as u32) << 24;
        }
    }
}
