//! A module's instructions, by their ids.

use crate::internal::*;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use std::ops::Range;

pub type Id = u32;

#[derive(Clone)]
pub struct Instruction {
    /// `OpNop` stands for a [foreign](crate::foreign) instruction that rspirv has no name for.
    pub code: Code,
    pub opcode: u32,
    /// Each is 0 if it has none.
    pub ty: Id,
    pub id: Id,
    pub operands: Vec<u32>,
    pub span: Span,
}

impl Instruction {
    fn parse(line: &str, span: Span) -> Option<Self> {
        let words = crate::listing::words(line)?;
        let (first, mut rest) = (words.first()?, words[1..].iter().copied());
        let opcode = first & 0xffff;
        let Some(grammar) = INSTRUCTION_TABLE.lookup_opcode(opcode) else {
            let (ty, id) = if crate::foreign::is_known(opcode) {
                (rest.next()?, rest.next()?)
            } else {
                (0, 0)
            };
            return Some(Self { code: Code::Nop, opcode, ty, id, operands: rest.collect(), span });
        };
        let mut take = |kind| {
            if grammar.operands.iter().any(|operand| operand.kind == kind) {
                rest.next()
            } else {
                Some(0)
            }
        };
        let (ty, id) = (take(OperandKind::IdResultType)?, take(OperandKind::IdResult)?);
        Some(Self { code: grammar.opcode, opcode, ty, id, operands: rest.collect(), span })
    }

    pub fn operand(&self, position: usize) -> Read<u32> {
        expect(self.operands.get(position).copied(), "more operands")
    }

    pub fn from(&self, position: usize) -> &[u32] {
        self.operands.get(position..).unwrap_or_default()
    }

    /// The string at an operand, and the operands after it.
    pub fn string(&self, position: usize) -> (String, &[u32]) {
        let bytes: Vec<_> = self
            .from(position)
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .take_while(|&byte| byte != 0)
            .collect();
        (String::from_utf8_lossy(&bytes).into(), self.from(position + bytes.len() / 4 + 1))
    }
}

/// An id, or one member of a struct.
pub type Target = (Id, Option<u32>);

#[derive(Default)]
pub struct Index {
    pub all: Vec<Instruction>,
    /// The position of the instruction that makes each id, and the label of the block that it is in.
    positions: FxHashMap<Id, (usize, Id)>,
    /// The instructions of each block, after its label.
    blocks: FxHashMap<Id, Range<usize>>,
    names: FxHashMap<Target, Name>,
    marks: FxHashMap<Target, Vec<(Mark, u32)>>,
    /// Whether an image is given a sampler as an image of another type, which can only differ in its hint of depth.
    pub mixes_depths: bool,
    /// The ids that may be used outside their blocks.
    escaping: FxHashSet<Id>,
    codes: FxHashSet<Code>,
}

impl Index {
    pub fn new(listing: &str, start: Span) -> nanopass::Result<Self> {
        let (mut index, mut label) = (Self::default(), 0);
        for line in listing.lines().skip(1).filter(|line| !line.is_empty()) {
            let span = Span(start.0 + (line.as_ptr() as usize - listing.as_ptr() as usize) as u32);
            let error = |message: String| Diagnostic::error(span, message);
            let instruction =
                expect(Instruction::parse(line, span), "an instruction").map_err(error)?;
            index.add(instruction, &mut label).map_err(error)?;
        }
        for (&label, range) in &index.blocks {
            for instruction in &index.all[range.clone()] {
                let is_elsewhere = |id: &&Id| {
                    index.positions.get(id).is_some_and(|&(_, home)| {
                        home != 0 && (home != label || instruction.code == Code::Phi)
                    })
                };
                index.escaping.extend(instruction.operands.iter().filter(is_elsewhere));
            }
        }
        let mixes = |pair: &Instruction| {
            Read::Ok(index.get(pair.ty)?.operand(0)? != index.get(pair.operand(0)?)?.ty)
        };
        let mixes_depths = index.with_code(Code::SampledImage).any(|pair| mixes(pair) == Ok(true));
        index.mixes_depths = mixes_depths;
        // A pointer is made again where it is used, from its operands.
        let chains = index.all.iter().filter(|of| {
            matches!(
                of.code,
                Code::AccessChain
                    | Code::InBoundsAccessChain
                    | Code::ImageTexelPointer
                    | Code::PtrAccessChain
                    | Code::InBoundsPtrAccessChain
                    | Code::UntypedAccessChainKHR
                    | Code::UntypedInBoundsAccessChainKHR
                    | Code::UntypedImageTexelPointerEXT
                    | Code::ConvertUToAccelerationStructureKHR
            )
        });
        index.escaping.extend(chains.flat_map(|chain| &chain.operands));
        Ok(index)
    }

    fn add(&mut self, instruction: Instruction, label: &mut Id) -> Read {
        let (position, operand) = (self.all.len(), |at| instruction.operand(at));
        if instruction.id != 0
            && self.positions.insert(instruction.id, (position, *label)).is_some()
        {
            return invalid("an id is defined twice");
        }
        let mut mark = |target, at: usize| {
            let value = instruction.operands.get(at + 1).copied().unwrap_or(0);
            expect(Mark::from_u32(operand(at)?), "a decoration")
                .map(|mark| self.marks.entry(target).or_default().push((mark, value)))
        };
        match instruction.code {
            Code::Decorate | Code::DecorateId => mark((operand(0)?, None), 1)?,
            Code::MemberDecorate => mark((operand(0)?, Some(operand(1)?)), 2)?,
            Code::DecorationGroup => return unsupported("a group of decorations"),
            Code::Name => {
                drop(self.names.insert((operand(0)?, None), instruction.string(1).0.into()))
            }
            Code::MemberName => drop(
                self.names.insert((operand(0)?, Some(operand(1)?)), instruction.string(2).0.into()),
            ),
            Code::Label => *label = instruction.id,
            Code::FunctionEnd => *label = 0,
            Code::Nop if crate::foreign::is_known(instruction.opcode) => {}
            Code::Nop if instruction.opcode != Code::Nop as u32 => {
                return unsupported(format_args!("the opcode {}", instruction.opcode));
            }
            Code::Line | Code::NoLine | Code::Nop => return Ok(()),
            _ => {}
        }
        if *label != 0 {
            self.blocks.entry(*label).or_insert(position + 1..position + 1).end = position + 1;
        }
        self.codes.insert(instruction.code);
        self.all.push(instruction);
        Ok(())
    }

    pub fn get(&self, id: Id) -> Read<&Instruction> {
        Ok(&self.from(id)?[0])
    }

    /// The instruction that makes an id, and all after it.
    pub fn from(&self, id: Id) -> Read<&[Instruction]> {
        self.positions.get(&id).map_or_else(
            || invalid(&format!("%{id} is not defined")),
            |&(position, _)| Ok(&self.all[position..]),
        )
    }

    pub fn block(&self, label: Id) -> Read<&[Instruction]> {
        Ok(&self.all[expect(self.blocks.get(&label), "a label")?.clone()])
    }

    pub fn is_global(&self, id: Id) -> bool {
        self.positions.get(&id).is_some_and(|&(_, label)| label == 0)
    }

    pub fn escapes(&self, id: Id) -> bool {
        self.escaping.contains(&id)
    }

    pub fn has(&self, code: Code) -> bool {
        self.codes.contains(&code)
    }

    pub fn with_code(&self, code: Code) -> impl Iterator<Item = &Instruction> {
        self.all.iter().filter(move |instruction| instruction.code == code)
    }

    pub fn name(&self, target: Target) -> Name {
        self.names.get(&target).cloned().unwrap_or_else(|| "".into())
    }

    pub fn marks(&self, target: Target) -> &[(Mark, u32)] {
        self.marks.get(&target).map_or(&[], Vec::as_slice)
    }

    /// The first operand of a decoration, or 0 if it has none.
    pub fn mark(&self, target: Target, wanted: Mark) -> Option<u32> {
        self.marks(target).iter().find(|&&(mark, _)| mark == wanted).map(|&(_, value)| value)
    }
}
