//! The `RDEF` chunk, from which `D3DReflect` learns of resources and constants.

use crate::container::stage_codes;
use crate::internal::*;
use crate::resources::{Bound, Kind, MIXED, dimension};
use nanoshade_bytecode::{Chunk, Description};
use nanoshade_reflect::{Block as Members, Member, Type};

/// Whether the code may read any of a constant buffer's member.
pub fn is_used(bound: &Bound, member: &Member) -> bool {
    let description = Description::of(member);
    let words = member.offset / 4..(member.offset + description.size).div_ceil(4);
    let is_indexed = |first: u32| {
        words.end > first.saturating_mul(4) && (description.elements > 0 || description.class > 1)
    };
    bound.usage.indexed_from.is_some_and(is_indexed)
        || words.clone().any(|word| bound.usage.words.contains(&word))
}

struct Definitions {
    chunk: Chunk,
    /// Shader model 5 has longer records.
    is_long: bool,
}

pub fn chunk(e: &Emitter) -> Chunk {
    let (bounds, (major, minor)) = (&e.resources.all, e.options.model.version());
    let mut out = Definitions { chunk: Chunk::default(), is_long: e.options.model >= Model::Sm5 };
    out.chunk.words(&[0; 7]);
    let record = if e.options.model >= Model::Sm51 { 10 } else { 8 };
    if out.is_long {
        let mark = if record == 10 { *b"\x13\x13D%" } else { *b"RD11" };
        out.chunk.words(&[u32::from_le_bytes(mark), 60, 24, 4 * record, 40, 36, 12, 0]);
    }
    let bindings = out.chunk.words(&vec![0; record as usize * bounds.len()]);
    for (position, bound) in (0..).zip(bounds) {
        let at = bindings + 4 * record * position;
        out.binding(at, bound);
        bound.range.into_iter().for_each(|range| out.chunk.patch(at + 32, &[bound.space, range]));
    }
    let described = |kind: fn(Kind) -> bool| {
        bounds
            .iter()
            .filter(move |bound| kind(bound.kind))
            .filter_map(|bound| Some((bound, bound.members?)))
    };
    let buffers: Vec<_> = described(Kind::has_constants)
        .chain(described(|kind| matches!(kind, Kind::Words(Some(_)))))
        .collect();
    let table = out.chunk.words(&vec![0; 6 * buffers.len()]);
    (0..)
        .zip(&buffers)
        .for_each(|(position, (bound, block))| out.buffer(table + 24 * position, bound, block));
    let (creator, target) =
        (out.chunk.string("nanoshade"), stage_codes(e.header.stage).1 << 16 | major << 8 | minor);
    const NO_PRESHADER: u32 = 0x100;
    let table = if buffers.is_empty() { 0 } else { table };
    out.chunk.patch(
        0,
        &[
            buffers.len() as u32,
            table,
            bounds.len() as u32,
            bindings,
            target,
            NO_PRESHADER,
            creator,
        ],
    );
    out.chunk
}

impl Definitions {
    fn binding(&mut self, at: u32, bound: &Bound) {
        let is_uav = u32::from(bound.file == File::UAV);
        let (kind, returns, shape, samples, flags) = match bound.kind {
            Kind::Constants => (0, 0, 0, 0, 0),
            Kind::TextureConstants => (1, 0, 0, 0, 0),
            Kind::Sampler => (3, 0, 0, 0, u32::from(bound.usage.compares == Some(true)) << 1),
            Kind::Image(image) => (
                2 + 2 * is_uav,
                bound.texel(image),
                dimension(image).1,
                if image.multisampled { bound.samples().unwrap_or(0) } else { !0 },
                u32::from(bound.lanes().map_or(0, |lanes| lanes - 1)) << 2,
            ),
            Kind::Words(Some(stride)) if let Some(role) = bound.counter => {
                let cursor = if bound.usage.is_consumed { 10 } else { 9 };
                (if role == Role::Counter { 11 } else { cursor }, MIXED, 1, stride, 0)
            }
            Kind::Words(Some(stride)) => (5 + is_uav, MIXED, 1, stride, 0),
            Kind::Words(None) => (7 + is_uav, MIXED, 1, 0, 0),
        };
        // From model 5.1 on, fxc says only of constants that the source placed them.
        let is_placed = bound.is_placed && (bound.range.is_none() || bound.kind.has_constants());
        let name = self.chunk.string(bound.name);
        self.chunk.patch(
            at,
            &[
                name,
                kind,
                returns,
                shape,
                samples,
                bound.first,
                bound.count.unwrap_or(0),
                flags | u32::from(is_placed),
            ],
        );
    }

    /// A constant buffer, or the element of a structured one.
    fn buffer(&mut self, at: u32, bound: &Bound, block: &Members) {
        let (name, record) = (self.chunk.string(bound.name), if self.is_long { 10 } else { 6 });
        let variables = self.chunk.words(&vec![0; record * block.members.len()]);
        for (position, member) in (0..).zip(&block.members) {
            let (name, ty, is_used) = match &member.ty {
                Type::Array { element, .. } if !bound.kind.has_constants() => {
                    ("$Element", &**element, true)
                }
                ty => (&*member.name, ty, is_used(bound, member)),
            };
            let (name, description) = (
                self.chunk.string(name),
                Description::of_type(ty, member.is_bool).with_precision(member.min_precision),
            );
            let (ty, initial) =
                (self.ty(&description), self.initial(block, member.offset, description.size));
            let words = [
                name,
                member.offset,
                description.size,
                u32::from(is_used) << 1,
                ty,
                initial,
                !0,
                0,
                !0,
                0,
            ];
            self.chunk.patch(variables + 4 * record as u32 * position, &words[..record]);
        }
        let (size, kind) = if let Kind::Words(Some(stride)) = bound.kind {
            (stride, 3)
        } else {
            (bound.size(), u32::from(bound.kind == Kind::TextureConstants))
        };
        self.chunk.patch(at, &[name, block.members.len() as u32, variables, size, 0, kind]);
    }

    /// The offset of a variable's default value, or 0 if it has none.
    fn initial(&mut self, block: &Members, offset: u32, size: u32) -> u32 {
        let mut own = block
            .initial
            .iter()
            .filter(|initial| (offset..offset + size).contains(&initial.offset))
            .peekable();
        if own.peek().is_none() {
            return 0;
        }
        let start = self.chunk.words(&vec![0; size.div_ceil(4) as usize]);
        own.for_each(|initial| {
            self.chunk.patch(start + initial.offset - offset, &initial.value.words())
        });
        start
    }

    fn ty(&mut self, description: &Description) -> u32 {
        let Description { class, scalar, rows, columns, elements, members, .. } = *description;
        let member = |member: &Member| {
            [self.chunk.string(&member.name), self.ty(&Description::of(member)), member.offset]
        };
        let records: Vec<_> = members.iter().flat_map(member).collect();
        let table = if records.is_empty() { 0 } else { self.chunk.words(&records) };
        let name = if description.name == "uint" { "dword" } else { &description.name };
        let name = if self.is_long { self.chunk.string(name) } else { 0 };
        let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
        let words = [
            pair(class, scalar),
            pair(rows, columns),
            pair(elements as u16, members.len() as u16),
            table,
            0,
            0,
            0,
            0,
            name,
        ];
        self.chunk.words(&words[..if self.is_long { 9 } else { 4 }])
    }
}
