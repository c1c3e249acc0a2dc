//! Types, with their layout where they have one.

use crate::json;
use nanoshade_ir::{LaidOut, Scalar};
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
    /// The minimum precision that HLSL gives it, if the target is DXBC.
    #[serde(skip)]
    pub min_precision: Option<nanoshade_ir::MinPrecision>,
}

impl From<&LaidOut> for Type {
    fn from(ty: &LaidOut) -> Self {
        match *ty {
            LaidOut::Numeric(scalar, 1) => Type::Scalar { scalar },
            LaidOut::Numeric(scalar, lanes) => Type::Vector { scalar, lanes },
            LaidOut::Matrix { scalar, columns, rows, stride, row_major } => {
                Type::Matrix { scalar, columns, rows, stride, row_major }
            }
            LaidOut::Array { ref element, ref length, stride } => Type::Array {
                length: length.count(),
                stride,
                element: Box::new(Type::from(&**element)),
            },
            LaidOut::Record(ref name, ref members) => {
                let members = members.iter().map(|of| Member {
                    name: of.name.to_string(),
                    offset: of.offset,
                    ty: Type::from(&of.ty),
                    is_bool: of.is_bool,
                    min_precision: of.min_precision,
                });
                Type::Struct { name: name.to_string(), members: members.collect() }
            }
        }
    }
}

impl Type {
    /// How many locations it takes as an input or an output.
    pub fn locations(&self) -> u32 {
        match (self, self.shape()) {
            (Type::Array { length, element, .. }, _) => length.unwrap_or(0) * element.locations(),
            (_, Some((scalar, columns, rows))) => {
                let is_wide = rows > 2 && scalar.bits() == 64;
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
