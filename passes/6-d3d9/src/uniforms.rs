//! Gives uniforms their registers, as fxc does.
//!
//! A uniform has registers only in the sets where it is read, and only up to the last that is read.
//! Those that the source places come first, and then the others from the longest down.

use crate::internal::*;
use nanoshade_bytecode::{Description, parts};
use nanoshade_reflect::{Block as Members, Member, Type};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// A uniform in one set of registers. A block of GLSL is one uniform.
pub struct Uniform<'a> {
    pub var: Var,
    pub block: &'a Members,
    /// Its declaration, if it is HLSL's.
    pub member: Option<&'a Member>,
    pub file: File,
    pub registers: Range<u32>,
    /// Which of its rows is in the first of those. At level 9, a buffer is several uniforms.
    pub first_row: u32,
}

#[derive(Default)]
pub struct Uniforms<'a> {
    pub all: Vec<Uniform<'a>>,
    /// The register of what a `level_9` vertex shader adds to its position.
    pub position_offset: Option<Register>,
    /// Which of `all` belong to each variable.
    positions: FxHashMap<Var, Range<usize>>,
    /// Push constants, which the IR indexes by the word.
    pushed: Option<Var>,
}

/// The lowest `count` registers in a row that are in none of `taken`.
pub fn lowest_free(taken: &[Range<u32>], count: u32) -> Range<u32> {
    let from = |start: u32| start..start.saturating_add(count);
    let is_free = |&start: &u32| taken.iter().all(|other| !overlap(other, &from(start)));
    from(taken.iter().map(|other| other.end).chain([0]).filter(is_free).min().unwrap_or(u32::MAX))
}

pub fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start < other.end && other.start < one.end
}

/// How many of a type's components are before a byte of it.
fn components_before(ty: &Type, byte: u32) -> u32 {
    let all = |ty: &Type| Description::of_type(ty, false).components();
    match ty {
        Type::Array { stride, element, .. } => {
            let stride = stride.unwrap_or(16);
            (byte / stride).saturating_mul(all(element)) + components_before(element, byte % stride)
        }
        Type::Struct { members, .. } => {
            let within = |member: &Member| {
                Some(
                    components_before(&member.ty, byte.checked_sub(member.offset)?)
                        .min(all(&member.ty)),
                )
            };
            members.iter().filter_map(within).sum()
        }
        Type::Matrix { columns, rows, row_major, .. } => {
            byte / 16 * u32::from(*if *row_major { columns } else { rows }) + byte % 16 / 4
        }
        _ => byte / 4,
    }
}

impl Uniform<'_> {
    /// Which of its rows has a byte. A `b` register holds one `bool`, and the `i` register of a
    /// constant buffer one integer.
    pub fn row(&self, byte: u32) -> u32 {
        match (self.file, self.member) {
            (File::BOOLS, Some(member)) => components_before(&member.ty, byte),
            (File::INTEGERS, None) => byte / 4,
            _ => byte / 16,
        }
    }

    /// How many registers all of it would take.
    pub fn size(&self) -> u32 {
        self.row(self.block.size.saturating_sub(4)) + 1
    }
}

impl<'a> Uniforms<'a> {
    pub fn of(
        p: &'a dyn Program,
        profile: Profile,
        blocks: &'a BTreeMap<Var, Members>,
    ) -> Result<Self> {
        let mut uniforms = Self::default();
        for (var, block) in p.globals().iter().filter_map(|&var| Some((var, blocks.get(&var)?))) {
            let Some(Buffer { kind, qualifiers, .. }) = p.variable_as(var) else { continue };
            match kind {
                BufferKind::Uniform(_) => {}
                BufferKind::PushConstants => uniforms.pushed = Some(var),
                BufferKind::Storage(_) | BufferKind::ShaderRecord => continue,
            }
            let class = Claim::first(qualifiers).map(|claim| claim.class);
            let (file, member) = match class {
                Some(RegisterClass::Floats) => (File::FLOATS, block.members.first()),
                Some(RegisterClass::Integers) => (File::INTEGERS, block.members.first()),
                Some(RegisterClass::Bools) => (File::BOOLS, block.members.first()),
                _ => (File::FLOATS, None),
            };
            let (member, at) = (member.filter(|_| !profile.is_level_9()), uniforms.all.len());
            uniforms.positions.insert(var, at..at + 1);
            uniforms.all.push(Uniform { var, block, member, file, registers: 0..0, first_row: 0 });
        }
        let rows = uniforms.measure(p)?;
        if profile.is_level_9() {
            uniforms.compact(rows, profile);
            return Ok(uniforms);
        }
        uniforms.place(p).map(|()| uniforms)
    }

    /// At level 9 the runtime copies rows out of constant buffers, so only those that are read take
    /// registers.
    fn compact(&mut self, rows: Vec<Vec<Range<u32>>>, profile: Profile) {
        let mut next = FxHashMap::<File, u32>::default();
        for (whole, mut runs) in std::mem::take(&mut self.all).into_iter().zip(rows) {
            merge(&mut runs);
            self.positions.insert(whole.var, self.all.len()..self.all.len() + runs.len());
            for run in runs {
                let next = next.entry(whole.file).or_default();
                let registers = *next..next.saturating_add(run.end - run.start);
                *next = registers.end;
                self.all.push(Uniform { registers, first_row: run.start, ..whole });
            }
        }
        let end = next.get(&File::FLOATS).copied().unwrap_or(0);
        self.position_offset = (!profile.is_pixel()).then_some(Register(File::FLOATS, end));
    }

    /// The byte that a read starts at, if its index is zero.
    fn byte(&self, var: Var, base: u32, lane: u8) -> u32 {
        base.saturating_mul(if self.pushed == Some(var) { 4 } else { 16 })
            .saturating_add(4 * u32::from(lane))
    }

    /// Finds how many registers each uniform needs, and gives the rows of each that may be read.
    fn measure(&mut self, p: &dyn Program) -> Result<Vec<Vec<Range<u32>>>> {
        let (mut reads, mut rows) = (Vec::new(), vec![Vec::new(); self.all.len()]);
        p.walk(p.function(p.entry()).body, &mut |inst| {
            reads.extend(
                p.op(inst)
                    .to::<Read>()
                    .and_then(|read| Some((inst, parts(p, read.place)?, read.lanes[0]))),
            );
        });
        for (inst, (var, indices), lane) in reads {
            let Some(at) = self.positions.get(&var).map(|all| all.start) else { continue };
            let refuse =
                |fault| Err(Diagnostic::error(p.span(inst), format!("`{}` {fault}", p.name(var))));
            let (size, count) = match indices[..] {
                [Index { base, plus: None }] => {
                    (self.all[at].size(), self.all[at].row(self.byte(var, base, lane)) + 1)
                }
                [_] if self.pushed != Some(var) => (0, self.all[at].size()),
                _ => return refuse("cannot be indexed like this in Direct3D 9"),
            };
            if count > size && size > 0 {
                return refuse("is indexed past its end");
            }
            self.all[at].registers.end = self.all[at].registers.end.max(count);
            rows[at].push(if indices[0].plus.is_some() { 0..count } else { count - 1..count });
        }
        Ok(rows)
    }

    fn place(&mut self, p: &dyn Program) -> Result<()> {
        let claims = |var| p.variable_as::<Buffer>(var).into_iter().flat_map(|of| &of.qualifiers);
        let wish =
            |var| p.variable_as::<Buffer>(var).and_then(|of| Claim::first(&of.qualifiers)?.wish);
        let mut reserved = FxHashMap::<_, Vec<_>>::default();
        for uniform in &self.all {
            for said in claims(uniform.var) {
                let Qualifier::Claim(Claim { class, wish: Some(first), .. }) = *said else {
                    continue;
                };
                let file = match class {
                    RegisterClass::Integers => File::INTEGERS,
                    RegisterClass::Bools => File::BOOLS,
                    _ => File::FLOATS,
                };
                let size = Uniform { file, registers: 0..0, ..*uniform }.size();
                reserved
                    .entry(file)
                    .or_default()
                    .push(first.min(MOST)..first.saturating_add(size).min(MOST));
            }
        }
        reserved.values_mut().for_each(merge);
        let mut used: Vec<_> =
            self.all.iter_mut().filter(|uniform| !uniform.registers.is_empty()).collect();
        used.sort_by_key(|uniform| {
            (
                wish(uniform.var).is_none(),
                Reverse(uniform.registers.end),
                p.declared_at(uniform.var),
            )
        });
        let mut placed = FxHashMap::<_, Vec<_>>::default();
        for uniform in used {
            let (var, count, letter) = (uniform.var, uniform.registers.end, uniform.file.0);
            let refuse = |fault: String| {
                Err(Diagnostic::error(p.declared_at(var), format!("`{}` {fault}", p.name(var))))
            };
            let (taken, placed) = (
                reserved.entry(uniform.file).or_default(),
                placed.entry(uniform.file).or_default(),
            );
            uniform.registers = wish(var).map_or_else(
                || lowest_free(taken, count),
                |first| first..first.saturating_add(count),
            );
            if wish(var).is_none()
                && claims(var).any(|said| matches!(said, Qualifier::Claim(of) if of.needs_wish))
            {
                return refuse(format!("is placed by hand, so it needs a `{letter}` register"));
            } else if placed.iter().any(|other| overlap(other, &uniform.registers)) {
                return refuse(format!("is in a `{letter}` register that is already used"));
            }
            for ranges in [taken, placed] {
                ranges.push(uniform.registers.clone());
                merge(ranges);
            }
        }
        Ok(())
    }

    pub fn used(&self) -> impl Iterator<Item = &Uniform<'a>> {
        self.all.iter().filter(|uniform| !uniform.registers.is_empty())
    }

    pub fn has(&self, Register(file, number): Register) -> bool {
        self.position_offset == Some(Register(file, number))
            || self
                .used()
                .any(|uniform| uniform.file == file && uniform.registers.contains(&number))
    }

    /// The register and components of some lanes of a variable, if that is a uniform.
    pub fn locate(
        &self,
        var: Var,
        indices: &[Index],
        lanes: &[u8],
    ) -> Option<(Register, List<u8>)> {
        let (runs, base) = (&self.all[self.positions.get(&var)?.clone()], indices.first()?.base);
        let row = runs.first()?.row(self.byte(var, base, lanes[0]));
        let uniform = &runs[runs.partition_point(|run| run.first_row <= row).checked_sub(1)?];
        let number = uniform.registers.start.saturating_add(row - uniform.first_row);
        let components = lanes.iter().map(|&lane| (self.byte(var, base, lane) / 4 % 4) as u8);
        Some((Register(uniform.file, number), components.collect()))
    }
}

/// No profile has more registers, so what is reserved past these can be in nothing's way.
const MOST: u32 = 256;

/// Joins the ranges that touch, which keeps their number small.
fn merge(ranges: &mut Vec<Range<u32>>) {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
        touches
    });
}
