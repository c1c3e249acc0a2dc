//! Types as Direct3D's reflection has them.

use nanoshade_ir::MinPrecision;
use nanoshade_reflect::{Member, Scalar, Type};

/// A type as Direct3D describes it. An array of arrays is one array.
#[derive(Clone, Default)]
pub struct Description<'a> {
    /// Its name in HLSL, or that of an element.
    pub name: String,
    /// 0 for a scalar, 1 for a vector, 2 and 3 for a matrix stored by rows and by columns, 4 for an
    /// object, 5 for a struct.
    pub class: u16,
    /// Direct3D's number for its components.
    pub scalar: u16,
    /// 1, unless it is a matrix.
    pub rows: u16,
    /// For a struct, all its components.
    pub columns: u16,
    /// 0, unless it is an array.
    pub elements: u32,
    /// Those of a struct.
    pub members: &'a [Member],
    /// Its bytes, up to the end of its last component.
    pub size: u32,
}

impl<'a> Description<'a> {
    /// The type of a member.
    pub fn of(member: &'a Member) -> Self {
        Self::of_type(&member.ty, member.is_bool).with_precision(member.min_precision)
    }

    /// With a minimum precision for its scalar, if there is one.
    #[must_use]
    pub fn with_precision(self, min_precision: Option<MinPrecision>) -> Self {
        let Some(min_precision) = min_precision else { return self };
        let scalar = match min_precision {
            MinPrecision::Min10Float => 53,
            MinPrecision::Min16Float => 54,
            MinPrecision::Min12Int => 55,
            MinPrecision::Min16Int => 56,
            MinPrecision::Min16Uint => 57,
        };
        let shape = self.name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        Self { name: format!("{}{shape}", min_precision.name()), scalar, ..self }
    }

    /// A type, whose words may stand for `bool`s. A column of the IR's matrices is a row of HLSL's.
    pub fn of_type(ty: &'a Type, is_bool: bool) -> Self {
        let numbers = |scalar, class, rows: u8, columns: u8, suffix: String, size| {
            let (name, scalar) = match if is_bool { Scalar::Bool } else { scalar } {
                Scalar::Bool => ("bool", 1),
                Scalar::I32 => ("int", 2),
                Scalar::F32 => ("float", 3),
                Scalar::U32 => ("uint", 19),
                Scalar::F64 => ("double", 39),
                Scalar::F16 => ("float16_t", 58),
                Scalar::I16 => ("int16_t", 59),
                Scalar::U16 => ("uint16_t", 60),
                Scalar::I64 => ("int64_t", 61),
                Scalar::U64 => ("uint64_t", 62),
                Scalar::Bf16 => ("bfloat16_t", 0),
                Scalar::I8 => ("int8_t", 0),
                Scalar::U8 => ("uint8_t", 20),
            };
            let (name, rows, columns) = (format!("{name}{suffix}"), rows.into(), columns.into());
            Self { name, class, scalar, rows, columns, size, ..Self::default() }
        };
        match *ty {
            Type::Scalar { scalar } => numbers(scalar, 0, 1, 1, String::new(), 4 * scalar.words()),
            Type::Vector { scalar, lanes } => numbers(
                scalar,
                1,
                1,
                lanes,
                lanes.to_string(),
                4 * scalar.words() * u32::from(lanes),
            ),
            Type::Matrix { scalar, columns, rows, stride, row_major } => {
                let (lines, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
                let size = stride.unwrap_or(16) * u32::from(lines - 1)
                    + 4 * scalar.words() * u32::from(lanes);
                numbers(
                    scalar,
                    2 + u16::from(row_major),
                    columns,
                    rows,
                    format!("{columns}x{rows}"),
                    size,
                )
            }
            Type::Array { length, stride, ref element } => {
                let (one, length) = (Self::of_type(element, is_bool), length.unwrap_or(1));
                let size = stride.unwrap_or(16) * (length - 1) + one.size;
                Self { elements: length * one.elements.max(1), size, ..one }
            }
            Type::Struct { ref name, ref members } => {
                let (mut components, mut size) = (0u32, 0);
                for member in members {
                    let described = Self::of(member);
                    components = components.saturating_add(described.components());
                    size = size.max(member.offset + described.size);
                }
                let (name, columns) = (name.clone(), components as u16);
                Self { name, class: 5, rows: 1, columns, members, size, ..Self::default() }
            }
        }
    }

    /// How many numbers it has.
    pub fn components(&self) -> u32 {
        (u32::from(self.rows) * u32::from(self.columns)).saturating_mul(self.elements.max(1))
    }
}
