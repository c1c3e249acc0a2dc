//! The `RTS0` chunk: the root signature of Direct3D 12 that a shader carries, in version 1.1.

mod clauses;
mod words;

use crate::internal::*;
use crate::resources::{Bound, Kind};
use clauses::{Clause, Parsed, parse};
use nanoshade_bytecode::Chunk;
use words::*;

const VERSION_1_1: u32 = 2;
/// The most words of arguments that a root signature can have.
const ROOT_WORDS: u64 = 64;
/// As a count it is no bound, and as an offset it is the end of the range before.
const OPEN: u32 = u32::MAX;

/// Each kind of descriptor: its name, its file and the letter of its registers, in the order of their numbers.
const DESCRIPTORS: [(&str, File, char); 4] = [
    ("SRV", File::RESOURCE, 't'),
    ("UAV", File::UAV, 'u'),
    ("CBV", File::CONSTANTS, 'b'),
    ("Sampler", File::SAMPLER, 's'),
];

/// Registers that a root signature binds.
struct Binding {
    file: File,
    space: u32,
    registers: std::ops::RangeInclusive<u32>,
    visibility: u32,
    /// Whether it is only an address, which cannot be a texture or have a counter.
    is_address: bool,
}

#[derive(Default)]
struct RootSignature {
    flags: u32,
    /// The kind, the visibility and the words of each parameter. Those of a table are its ranges.
    parameters: Vec<(u32, u32, Vec<u32>)>,
    samplers: Vec<[u32; 13]>,
    bindings: Vec<Binding>,
}

pub fn chunk(e: &Emitter) -> Result<Option<Chunk>> {
    let Some(text) = &e.header.root_signature else { return Ok(None) };
    let signature = RootSignature::read(text)
        .map_err(|fault| e.error(format!("in the root signature, {fault}")))?;
    match e.resources.all.iter().find(|bound| !signature.binds(bound, e.header.stage)) {
        Some(bound) => {
            let message =
                format!("the root signature does not bind `{}` for this stage", bound.name);
            Err(Diagnostic::error(e.p.declared_at(bound.var), message))
        }
        None => Ok(Some(signature.chunk())),
    }
}

impl RootSignature {
    fn read(text: &str) -> Parsed<Self> {
        let mut this = Self::default();
        for mut clause in parse(text)? {
            this.add(&mut clause)?;
            clause.finish()?;
        }
        let cost = |(kind, _, words): &(u32, u32, Vec<u32>)| {
            if *kind == 1 { words[2].into() } else { 1 + u64::from(*kind > 1) }
        };
        match this.parameters.iter().map(cost).sum() {
            ..=ROOT_WORDS => this.check_overlaps().map(|()| this),
            words => {
                Err(format!("the parameters take {words} words, and the limit is {ROOT_WORDS}"))
            }
        }
    }

    fn add(&mut self, clause: &mut Clause) -> Parsed<()> {
        if clause.is("RootFlags") {
            self.flags |= clause.flags("", ROOT_FLAGS)?;
            return Ok(());
        }
        let visibility = clause.choice("visibility", "SHADER_VISIBILITY_", VISIBILITIES, 0)?;
        let mut bind = |clause: &mut Clause, kind: usize, count: u32, is_address| {
            let (_, file, letter) = DESCRIPTORS[kind];
            let (first, space) = (clause.register(letter)?, clause.number("space", Some(0))?);
            let last = if count == OPEN {
                Some(OPEN)
            } else {
                count.checked_sub(1).and_then(|more| first.checked_add(more))
            };
            let registers = first
                ..=last
                    .ok_or_else(|| format!("`{letter}{first}` cannot have {count} descriptors"))?;
            self.bindings.push(Binding { file, space, registers, visibility, is_address });
            Ok::<_, String>([first, space])
        };
        let kind_of = |clause: &Clause| DESCRIPTORS.iter().position(|row| clause.is(row.0));
        let (kind, words) = if clause.is("StaticSampler") {
            let [register, space] = bind(clause, 3, 1, false)?;
            self.samplers.push(sampler(clause, [register, space, visibility])?);
            return Ok(());
        } else if clause.is("RootConstants") {
            let [register, space] = bind(clause, 2, 1, false)?;
            (1, vec![register, space, clause.number("num32BitConstants", None)?])
        } else if let Some(kind @ ..3) = kind_of(clause) {
            let [register, space] = bind(clause, kind, 1, true)?;
            (
                [3, 4, 2][kind],
                vec![register, space, clause.flags("flags", &DESCRIPTOR_FLAGS[1..4])?],
            )
        } else if clause.is("DescriptorTable") {
            let mut words = Vec::new();
            for mut range in std::mem::take(&mut clause.inner) {
                let kind = kind_of(&range)
                    .ok_or_else(|| format!("a table cannot have a `{}`", range.name))?;
                if words.first().is_some_and(|&first| (first == 3) != (kind == 3)) {
                    return Err("a table of samplers can have nothing else".into());
                }
                let count = range.number_or("numDescriptors", "unbounded", 1)?;
                let offset = range.number_or("offset", "DESCRIPTOR_RANGE_OFFSET_APPEND", OPEN)?;
                if offset == OPEN
                    && words.len().checked_sub(5).is_some_and(|count| words[count] == OPEN)
                {
                    return Err("a range after one with no bound needs an `offset`".into());
                }
                let [register, space] = bind(&mut range, kind, count, false)?;
                words.extend([
                    kind as u32,
                    count,
                    register,
                    space,
                    range.flags("flags", DESCRIPTOR_FLAGS)?,
                    offset,
                ]);
                range.finish()?;
            }
            (0, words)
        } else {
            return Err(format!("there is no `{}`", clause.name));
        };
        self.parameters.push((kind, visibility, words));
        Ok(())
    }

    /// No stage may see two bindings of one register.
    fn check_overlaps(&mut self) -> Parsed<()> {
        self.bindings.sort_by_key(|of| (of.file.1, of.space, *of.registers.start()));
        for stage in 1..VISIBILITIES.len() as u32 {
            let seen: Vec<_> =
                self.bindings.iter().filter(|of| [0, stage].contains(&of.visibility)).collect();
            let overlaps = |[one, next]: &&[&Binding; 2]| {
                (one.file, one.space) == (next.file, next.space)
                    && one.registers.contains(next.registers.start())
            };
            if let Some([_, next]) = seen.array_windows().find(overlaps) {
                return Err(format!(
                    "`{}{}` of space {} is bound twice",
                    next.file.0,
                    next.registers.start(),
                    next.space
                ));
            }
        }
        Ok(())
    }

    fn binds(&self, bound: &Bound, stage: Stage) -> bool {
        let stages = [
            Stage::Vertex,
            Stage::TessControl,
            Stage::TessEvaluation,
            Stage::Geometry,
            Stage::Fragment,
        ];
        let own = stages.iter().position(|&known| known == stage).map_or(0, |at| at as u32 + 1);
        let is_denied = own > 0 && self.flags >> own & 1 == 1;
        let may_be_address =
            matches!(bound.kind, Kind::Constants | Kind::Words(_)) && bound.counter.is_none();
        let start =
            self.bindings.partition_point(|of| (of.file.1, of.space) < (bound.file.1, bound.space));
        let alike = self.bindings[start..]
            .iter()
            .take_while(|of| (of.file, of.space) == (bound.file, bound.space));
        // An array with no length needs only its start.
        let last = bound.count.map_or(bound.first, |_| bound.last());
        let mut seen = alike
            .filter(|of| [0, own].contains(&of.visibility) && (may_be_address || !of.is_address));
        !is_denied
            && seen.any(|of| of.registers.contains(&bound.first) && of.registers.contains(&last))
    }

    fn chunk(&self) -> Chunk {
        let mut chunk = Chunk::default();
        chunk.words(&[
            VERSION_1_1,
            self.parameters.len() as u32,
            24,
            self.samplers.len() as u32,
            0,
            self.flags,
        ]);
        let table = chunk.words(&vec![0; 3 * self.parameters.len()]);
        for (position, &(kind, visibility, ref words)) in (0..).zip(&self.parameters) {
            let start = chunk.end();
            if kind == 0 {
                chunk.words(&[words.len() as u32 / 6, start + 8]);
            }
            chunk.words(words);
            chunk.patch(table + 12 * position, &[kind, visibility, start]);
        }
        let samplers = chunk.words(self.samplers.as_flattened());
        chunk.patch(16, &[samplers]);
        chunk
    }
}

fn sampler(clause: &mut Clause, [register, space, visibility]: [u32; 3]) -> Parsed<[u32; 13]> {
    let mut address = |key| clause.choice(key, "TEXTURE_ADDRESS_", ADDRESS_MODES, 1);
    let [u, v, w] = [address("addressU")?, address("addressV")?, address("addressW")?];
    Ok([
        clause.read("filter", filter)?.unwrap_or(ANISOTROPIC),
        u,
        v,
        w,
        clause.float("mipLODBias", 0.0)?,
        clause.number("maxAnisotropy", Some(16))?,
        clause.choice("comparisonFunc", "COMPARISON_", COMPARISONS, 4)?,
        clause.choice("borderColor", "STATIC_BORDER_COLOR_", BORDERS, 2)?,
        clause.float("minLOD", 0.0)?,
        clause.float("maxLOD", f32::MAX)?,
        register,
        space,
        visibility,
    ])
}
