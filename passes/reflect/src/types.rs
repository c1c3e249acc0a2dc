//! Types, with their layout where they have one.

use crate::json;
use nanopass::{Keyword, Program, TypeId};
use nanoshade_ir::{Query, Record, Scalar, Sequence, StoredMatrix};
use serde::Serialize;

/// The type of a variable or a member. Strides are in bytes, and only types in buffers have them.
/// A buffer holds each `bool` as a `u32`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Type {
    /// One number or `bool`.
    Scalar {
        /// The type of each component.
        #[serde(serialize_with = "json::keyword")]
        scalar: Scalar,
    },
    /// Two to four of them.
    Vector {
        /// The type of each component.
        #[serde(serialize_with = "json::keyword")]
        scalar: Scalar,
        /// How many components.
        lanes: u8,
    },
    /// In SPIR-V's terms, so each row of an HLSL matrix is a column here.
    Matrix {
        /// The type of each component.
        #[serde(serialize_with = "json::keyword")]
        scalar: Scalar,
        /// Two to four.
        columns: u8,
        /// Two to four.
        rows: u8,
        /// From one column to the next, or from one row to the next if it is row-major.
        #[serde(skip_serializing_if = "Option::is_none")]
        stride: Option<u32>,
        /// Whether the components of a row are next to each other.
        row_major: bool,
    },
    /// Elements of one type.
    Array {
        /// With specialisation constants at their defaults. `None` fills the rest of the buffer.
        length: Option<u32>,
        /// From one element to the next.
        #[serde(skip_serializing_if = "Option::is_none")]
        stride: Option<u32>,
        /// The type of each element.
        element: Box<Type>,
    },
    /// Members with offsets.
    Struct {
        /// Its name in the source.
        name: String,
        /// In the order of their declarations.
        members: Vec<Member>,
    },
}

/// One member of a block, or of a struct in one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its distance from the start of the block or struct, in bytes.
    pub offset: u32,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: Type,
    /// Whether its `u32`s stand for `bool`s.
    #[serde(skip_serializing_if = "json::is_default")]
    pub is_bool: bool,
}

impl Type {
    pub(crate) fn read(p: &dyn Program, ty: TypeId) -> Type {
        if let Some(matrix) = p.matrix(ty) {
            let stored = p.type_as::<StoredMatrix>(ty);
            Type::Matrix {
                scalar: matrix.scalar,
                columns: matrix.columns,
                rows: matrix.rows,
                stride: stored.map(|stored| stored.stride),
                row_major: stored.is_some_and(|stored| stored.row_major),
            }
        } else if let Some(numeric) = p.numeric(ty) {
            match numeric.lanes {
                1 => Type::Scalar { scalar: numeric.scalar },
                lanes => Type::Vector { scalar: numeric.scalar, lanes },
            }
        } else if let Some((element, length)) = p.array(ty) {
            Type::Array {
                length: length.count(),
                stride: p.type_as::<Sequence>(ty).and_then(|sequence| sequence.stride),
                element: Box::new(Type::read(p, element)),
            }
        } else {
            let record = p.type_as::<Record>(ty);
            let members = record.iter().flat_map(|record| &record.members).map(|member| Member {
                name: member.name.to_string(),
                offset: member.offset,
                ty: Type::read(p, member.ty),
                is_bool: member.is_bool,
            });
            let name = record.map(|record| record.name.to_string()).unwrap_or_default();
            Type::Struct { name, members: members.collect() }
        }
    }

    /// How many locations it takes as an input or an output.
    pub fn locations(&self) -> u32 {
        match (self, self.shape()) {
            (Type::Array { length, element, .. }, _) => length.unwrap_or(0) * element.locations(),
            (_, Some((scalar, columns, rows))) => {
                let is_wide = rows > 2 && scalar.keyword().ends_with("64");
                u32::from(columns) << u32::from(is_wide)
            }
            _ => 0,
        }
    }

    /// The scalar, columns and rows of a scalar, a vector or a matrix. A vector is one column.
    pub fn shape(&self) -> Option<(Scalar, u8, u8)> {
        match *self {
            Type::Scalar { scalar } => Some((scalar, 1, 1)),
            Type::Vector { scalar, lanes } => Some((scalar, 1, lanes)),
            Type::Matrix { scalar, columns, rows, .. } => Some((scalar, columns, rows)),
            Type::Array { .. } | Type::Struct { .. } => None,
        }
    }
}
