//! The `RDEF` chunk, from which `D3DReflect` learns of resources and constants.

use crate::container::{Chunk, stage_codes};
use crate::internal::*;
use crate::resources::{Bound, Kind, dimension, texel};
use nanoshade_reflect::{Block as Members, Member, Type};

/// A type as Direct3D describes it. An array of arrays is one array.
pub struct Description<'a> {
    pub name: String,
    /// 0 for a scalar, 1 for a vector, 2 and 3 for a matrix stored by rows and by columns, 5 for a struct.
    pub class: u16,
    scalar: u16,
    rows: u16,
    columns: u16,
    pub elements: u32,
    pub members: &'a [Member],
    /// Its bytes, up to the end of its last component.
    pub size: u32,
}

/// A column of the IR's matrices is a row of HLSL's.
pub fn describe(ty: &Type) -> Description<'_> {
    let numbers = |scalar, class, rows: u8, columns: u8, suffix: String, size| {
        let (name, scalar) = match scalar {
            Scalar::Bool => ("bool", 1),
            Scalar::I32 => ("int", 2),
            Scalar::F32 => ("float", 3),
            Scalar::U32 => ("uint", 19),
            Scalar::F64 => ("double", 39),
        };
        Description {
            name: format!("{name}{suffix}"),
            class,
            scalar,
            rows: rows.into(),
            columns: columns.into(),
            elements: 0,
            members: &[],
            size,
        }
    };
    match *ty {
        Type::Scalar { scalar } => numbers(scalar, 0, 1, 1, String::new(), 4 * scalar.words()),
        Type::Vector { scalar, lanes } => {
            numbers(scalar, 1, 1, lanes, lanes.to_string(), 4 * scalar.words() * u32::from(lanes))
        }
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            let (lines, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
            let size =
                stride.unwrap_or(16) * u32::from(lines - 1) + 4 * scalar.words() * u32::from(lanes);
            numbers(
                scalar,
                if row_major { 3 } else { 2 },
                columns,
                rows,
                format!("{columns}x{rows}"),
                size,
            )
        }
        Type::Array { length, stride, ref element } => {
            let (one, length) = (describe(element), length.unwrap_or(1));
            Description {
                elements: length * one.elements.max(1),
                size: stride.unwrap_or(16) * (length - 1) + one.size,
                ..one
            }
        }
        Type::Struct { ref name, ref members } => {
            let described = || members.iter().map(|member| (member.offset, describe(&member.ty)));
            let (mut columns, mut size) = (0u32, 0);
            for (offset, member) in described() {
                columns = columns.saturating_add(
                    u32::from(member.rows) * u32::from(member.columns) * member.elements.max(1),
                );
                size = size.max(offset + member.size);
            }
            Description {
                name: name.clone(),
                class: 5,
                scalar: 0,
                rows: 1,
                columns: columns as u16,
                elements: 0,
                members,
                size,
            }
        }
    }
}

/// Whether the code may read any of a constant buffer's member.
pub fn is_used(bound: &Bound, member: &Member) -> bool {
    let description = describe(&member.ty);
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
    let mut out = Definitions { chunk: Chunk::default(), is_long: e.options.model == Model::Sm5 };
    out.chunk.words(&[0; 7]);
    if out.is_long {
        out.chunk.words(&[u32::from_le_bytes(*b"RD11"), 60, 24, 32, 40, 36, 12, 0]);
    }
    let bindings = out.chunk.words(&vec![0; 8 * bounds.len()]);
    (0..).zip(bounds).for_each(|(position, bound)| out.binding(bindings + 32 * position, bound));
    let described = |kind: fn(Kind) -> bool| {
        bounds
            .iter()
            .filter(move |bound| kind(bound.kind))
            .filter_map(|bound| Some((bound, bound.members?)))
    };
    let buffers: Vec<_> = described(|kind| kind == Kind::Constants)
        .chain(described(|kind| matches!(kind, Kind::Words(Some(_)))))
        .collect();
    let table = out.chunk.words(&vec![0; 6 * buffers.len()]);
    (0..)
        .zip(&buffers)
        .for_each(|(position, (bound, block))| out.buffer(table + 24 * position, bound, block));
    let (creator, target) =
        (out.chunk.string("nanoshade"), stage_codes(e.header.stage).2 << 16 | major << 8 | minor);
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
        const MIXED: u32 = 6;
        let is_uav = u32::from(bound.file == File::UAV);
        let (kind, returns, shape, samples, flags) = match bound.kind {
            Kind::Constants => (0, 0, 0, 0, 0),
            Kind::Sampler => (3, 0, 0, 0, u32::from(bound.usage.compares == Some(true)) << 1),
            Kind::Image(image) => (
                2 + 2 * is_uav,
                texel(image).1,
                dimension(image).2,
                if image.multisampled { 0 } else { !0 },
                3 << 2,
            ),
            Kind::Words(Some(stride)) => (5 + is_uav, MIXED, 1, stride, 0),
            Kind::Words(None) => (7 + is_uav, MIXED, 1, 0, 0),
        };
        let (name, is_placed) = (
            self.chunk.string(bound.name),
            bound.is_placed && (bound.kind == Kind::Constants || self.is_long),
        );
        self.chunk.patch(
            at,
            &[
                name,
                kind,
                returns,
                shape,
                samples,
                bound.first,
                bound.count,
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
                Type::Array { element, .. } if bound.kind != Kind::Constants => {
                    ("$Element", &**element, true)
                }
                ty => (&*member.name, ty, is_used(bound, member)),
            };
            let (name, description) = (self.chunk.string(name), describe(ty));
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
            (bound.size(), 0)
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
            [self.chunk.string(&member.name), self.ty(&describe(&member.ty)), member.offset]
        };
        let records: Vec<_> = members.iter().flat_map(member).collect();
        let table = if records.is_empty() { 0 } else { self.chunk.words(&records) };
        let name = if self.is_long { self.chunk.string(&description.name) } else { 0 };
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
