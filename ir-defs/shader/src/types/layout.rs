//! A buffer's members as plain data, which outlives the types that it was read from.

use crate::internal::*;

/// What the application must know of one buffer.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
pub struct BlockLayout {
    /// What it holds.
    pub contents: LaidOut,
    /// The bytes up to the end of its last member.
    #[form(named)]
    pub size: u32,
    /// What the source's initialisers put in it.
    #[form(named)]
    pub initial: Vec<Initial>,
}

/// A type of numbers, with its layout if it has one.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum LaidOut {
    Numeric(Scalar, u8),
    Matrix { scalar: Scalar, columns: u8, rows: u8, stride: Option<u32>, row_major: bool },
    Array { element: Arc<LaidOut>, length: Length, stride: Option<u32> },
    Record(Name, Vec<LaidOutMember>),
}

/// A [`Member`], as plain data.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct LaidOutMember {
    pub name: Name,
    pub ty: LaidOut,
    pub offset: u32,
    pub is_bool: bool,
    pub min_precision: Option<MinPrecision>,
}

impl nanopass::WithoutIds for BlockLayout {}

impl BlockLayout {
    /// That of a buffer that holds a `ty`.
    pub fn of(p: &dyn Program, ty: TypeId) -> Option<Self> {
        let members = p.type_as::<Record>(ty).into_iter().flat_map(|record| &record.members);
        let initial = members.filter(|member| !member.initial.is_empty()).flat_map(|member| {
            let components = p.components(member.ty).into_iter().zip(&member.initial);
            components.map(|((_, byte), &value)| Initial { offset: member.offset + byte, value })
        });
        Some(Self {
            contents: LaidOut::of(p, ty)?,
            size: p.bytes(ty) as u32,
            initial: initial.collect(),
        })
    }
}

impl LaidOut {
    /// A type, unless it holds a resource or a struct with no layout.
    pub fn of(p: &dyn Program, ty: TypeId) -> Option<Self> {
        Some(if let Some(Matrix { scalar, columns, rows }) = p.matrix(ty) {
            let stored = p.type_as::<StoredMatrix>(ty);
            let row_major = stored.is_some_and(|stored| stored.row_major);
            Self::Matrix {
                scalar,
                columns,
                rows,
                stride: stored.map(|stored| stored.stride),
                row_major,
            }
        } else if let Some(Numeric { scalar, lanes }) = p.numeric(ty) {
            Self::Numeric(scalar, lanes)
        } else if let Some((element, length)) = p.array(ty) {
            let stride = p.type_as::<Sequence>(ty).and_then(|sequence| sequence.stride);
            Self::Array { element: Arc::new(Self::of(p, element)?), length: length.clone(), stride }
        } else {
            let Record { name, members } = p.type_as(ty)?;
            let member = |&Member { ref name, ty, offset, is_bool, min_precision, .. }: &Member| {
                Some(LaidOutMember {
                    name: name.clone(),
                    ty: Self::of(p, ty)?,
                    offset,
                    is_bool,
                    min_precision,
                })
            };
            Self::Record(name.clone(), members.iter().map(member).collect::<Option<_>>()?)
        })
    }
}
