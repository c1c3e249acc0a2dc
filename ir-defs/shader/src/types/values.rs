//! Numbers, and aggregates of them.

use crate::internal::*;
use std::borrow::Cow;

/// A scalar or a vector of up to four lanes, written `f32` or `f32x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// What each lane is.
    pub scalar: Scalar,
    /// One for a scalar.
    pub lanes: u8,
}

impl Numeric {
    /// How many locations it takes as an input or an output.
    pub fn locations(self) -> u32 {
        (u32::from(self.lanes) * self.scalar.words()).div_ceil(4)
    }
}

// By hand, because the whole type is one word of text.
impl Form for Numeric {
    type Output = TypeId;
    type Nesting = dispatch::Nesting<false>;
    const INFO: &'static FormInfo = {
        static INFO: FormInfo = FormInfo {
            name: "Numeric",
            summary: "A scalar or a vector of up to four lanes, written `f32` or `f32x4`.",
            fields: &[],
            makes_place: false,
            recognises: |word| Numeric::from_keyword(word).is_some(),
            parse: |parser| Ok(TypeId::erase(parser.mnemonic::<Numeric>()?)),
            number: std::sync::OnceLock::new(),
        };
        &INFO
    };
    fn add(self, builder: &mut RawBuilder) -> TypeId {
        TypeId::add(self, builder)
    }

    fn erased(&self) -> erased::AnyForm {
        TypeId::erase(*self)
    }
}

impl<Cases, I: Holds<Self>> cases::Fits<Cases, I> for Numeric where
    Cases: cases::AllowsAll<Scalar, I> + cases::AllowsAll<Width, I>
{
}

impl Syntax for Numeric {
    fn info(&self) -> &'static FormInfo {
        Self::INFO
    }
    fn mnemonic(&self) -> Cow<'static, str> {
        self.keyword()
    }
    fn visit(&self, _: &mut dyn FnMut(Id)) {}
    fn visit_mut(&mut self, _: &mut dyn FnMut(IdMut<'_>)) {}
    fn print_fields(&self, _: &mut text::Printer<'_>) {}
}

impl Keyword for Numeric {
    fn keyword(&self) -> Cow<'static, str> {
        match self.lanes {
            1 => self.scalar.keyword(),
            lanes => format!("{}x{lanes}", self.scalar.keyword()).into(),
        }
    }

    fn from_keyword(word: &str) -> Option<Self> {
        let (scalar, lanes) = word.split_once('x').unwrap_or((word, "1"));
        Some(Scalar::from_keyword(scalar)?.times(lanes.parse().ok()?))
    }
}

impl TypeForm for Numeric {
    fn bytes(&self, _: &dyn Program) -> u64 {
        u64::from(self.lanes) * u64::from(self.scalar.bytes())
    }
    fn check(&self, _: &dyn Program) -> Checked {
        ensure((1..=4).contains(&self.lanes), "a vector has up to four lanes")
    }
}

/// Two to four columns, each a vector of two to four rows. An HLSL row is one column.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId, any(Scalar, Width))]
pub struct Matrix {
    /// The type of each component.
    pub scalar: Scalar,
    /// Two to four.
    pub columns: u8,
    /// Two to four.
    pub rows: u8,
}

impl Matrix {
    /// The type of one column.
    pub fn column(self) -> Numeric {
        self.scalar.times(self.rows)
    }
}

impl TypeForm for Matrix {
    fn bytes(&self, _: &dyn Program) -> u64 {
        u64::from(self.columns) * u64::from(self.rows) * u64::from(self.scalar.bytes())
    }
    fn check(&self, _: &dyn Program) -> Checked {
        ensure(
            (2..=4).contains(&self.columns) && (2..=4).contains(&self.rows),
            "a matrix is from 2x2 to 4x4",
        )
    }
}

/// An array that is a value: it can be loaded, stored and passed whole.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Array {
    /// The type of each element.
    pub element: TypeId,
    /// How many there are.
    pub length: Length,
}

impl TypeForm for Array {
    fn bytes(&self, p: &dyn Program) -> u64 {
        p.bytes(self.element) * u64::from(self.length.count().unwrap_or(0))
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(p.has_values(self.element), "the elements must be values")?;
        ensure(
            self.length.count().is_some_and(|count| count > 0),
            "an array has a length, of at least one",
        )
    }
}

/// One field of a [`Struct`].
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructField {
    /// Its name in the source.
    pub name: Name,
    /// Its type.
    pub ty: TypeId,
}

/// A struct that is a value. It has no layout.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Struct {
    /// Its name in the source.
    pub name: Name,
    /// In the order of their declarations.
    pub fields: Vec<StructField>,
}

impl Struct {
    /// The fields before one.
    pub(crate) fn before(&self, field: u32) -> impl Iterator<Item = TypeId> {
        self.fields[..field as usize].iter().map(|field| field.ty)
    }
}

impl TypeForm for Struct {
    fn bytes(&self, p: &dyn Program) -> u64 {
        self.fields.iter().map(|field| p.bytes(field.ty)).sum()
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(self.fields.iter().all(|field| p.has_values(field.ty)), "the fields must be values")
    }
    fn is_defined_once(&self) -> bool {
        true
    }
}
