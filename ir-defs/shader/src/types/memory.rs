//! Types that only places have. They outlive the splitting of values, and so keep a buffer's layout.
//!
//! Offsets and strides are in bytes. A buffer holds each `bool` as a `u32`.

use crate::internal::*;

const MISALIGNED: &str =
    "offsets and strides are multiples of a word, or of the size of smaller numbers";

/// Checks that no scalar of a `ty` at some offset lies across two words, unless it has two.
fn check_aligned(p: &dyn Program, ty: TypeId, offset: u32) -> Checked {
    fn is_aligned(p: &dyn Program, ty: TypeId, offset: u32) -> bool {
        let one = p.innermost(ty);
        match p.fields(one) {
            Some(members) => members.into_iter().all(|member| is_aligned(p, member, offset)),
            None => p.column(one).is_some_and(|of| offset.is_multiple_of(of.scalar.bytes())),
        }
    }
    ensure(offset.is_multiple_of(4) || is_aligned(p, ty, offset), MISALIGNED)
}

/// Whether a type says where each of its bytes is.
pub(crate) fn is_laid_out(ty: TypeId, p: &dyn Program) -> bool {
    p.numeric(ty).is_some_and(|numeric| numeric.scalar != Scalar::Bool)
        || p.type_as::<Sequence>(ty).is_some_and(|sequence| sequence.stride.is_some())
        || p.type_as::<Record>(ty).is_some()
        || p.type_as::<StoredMatrix>(ty).is_some()
}

/// One member of a [`Record`].
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its name in the source.
    pub name: Name,
    /// Its type, with its layout.
    pub ty: TypeId,
    /// In bytes, from the start of the record.
    pub offset: u32,
    /// Whether its `u32`s stand for `bool`s.
    pub is_bool: bool,
    /// The minimum precision that HLSL gives it.
    pub min_precision: Option<MinPrecision>,
    /// The components of its initialiser, which only the application can apply.
    #[form(named)]
    pub initial: Vec<Literal>,
}

impl Member {
    /// A member of which the source says no more.
    pub fn new(name: Name, ty: TypeId, offset: u32) -> Self {
        Self { name, ty, offset, is_bool: false, min_precision: None, initial: Vec::new() }
    }
}

/// A struct or block in a buffer, with the offset of each member.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Record {
    /// Its name in the source.
    pub name: Name,
    /// In the order of their declarations.
    pub members: Vec<Member>,
}

impl TypeForm for Record {
    fn bytes(&self, p: &dyn Program) -> u64 {
        self.members
            .iter()
            .map(|member| u64::from(member.offset) + p.bytes(member.ty))
            .max()
            .unwrap_or(0)
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(
            self.members.iter().all(|member| is_laid_out(member.ty, p)),
            "each member needs a layout",
        )?;
        self.members.iter().try_for_each(|member| check_aligned(p, member.ty, member.offset))
    }
    fn has_values(&self) -> bool {
        false
    }
    fn is_defined_once(&self) -> bool {
        true
    }
}

/// An array that is only ever accessed by element. In a buffer it has a stride.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Sequence {
    /// The type of each element.
    pub element: TypeId,
    /// How many there are.
    pub length: Length,
    /// The bytes from one element to the next.
    pub stride: Option<u32>,
}

impl Sequence {
    /// The bytes from one element to the next.
    pub fn pitch(&self, p: &dyn Program) -> u32 {
        self.stride.unwrap_or(p.bytes(self.element) as u32)
    }
}

impl TypeForm for Sequence {
    /// No padding follows the last element, as in fxc's constant buffers.
    fn bytes(&self, p: &dyn Program) -> u64 {
        let last = self.length.count().and_then(|count| count.checked_sub(1));
        last.map_or(0, |last| u64::from(last) * u64::from(self.pitch(p)) + p.bytes(self.element))
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(self.length.count() != Some(0), "an array has at least one element")?;
        let Some(stride) = self.stride else {
            ensure(self.length != Length::Runtime, "a runtime array needs a stride")?;
            let one = p.innermost(self.element);
            let is_exposed = p.type_as::<PayloadStruct>(one).is_some()
                || p.type_as::<RayQueryState>(one).is_some();
            return ensure(
                p.is_plain(self.element) || is_exposed,
                "an array of a buffer's types needs a stride",
            );
        };
        ensure(is_laid_out(self.element, p), "the elements need a layout")?;
        ensure(stride > 0 && u64::from(stride) >= p.bytes(self.element), "the elements overlap")?;
        check_aligned(p, self.element, stride)
    }
    fn has_values(&self) -> bool {
        false
    }
}

/// A matrix in a buffer. The stride is between its columns, or between its rows if it is row-major.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId, any(Scalar))]
pub struct StoredMatrix {
    /// The type of each component.
    pub scalar: Scalar,
    /// Two to four.
    pub columns: u8,
    /// Two to four.
    pub rows: u8,
    /// In bytes.
    #[form(named)]
    pub stride: u32,
    /// Whether the components of a row are next to each other.
    pub row_major: bool,
}

impl StoredMatrix {
    /// The type of the value that it holds.
    pub fn matrix(self) -> Matrix {
        Matrix { scalar: self.scalar, columns: self.columns, rows: self.rows }
    }

    /// The bytes from one column to the next, and from one row to the next.
    pub fn steps(self) -> (u32, u32) {
        let cell = self.scalar.bytes();
        if self.row_major { (cell, self.stride) } else { (self.stride, cell) }
    }
}

impl TypeForm for StoredMatrix {
    fn bytes(&self, _: &dyn Program) -> u64 {
        let (column, row) = self.steps();
        u64::from(self.columns - 1) * u64::from(column)
            + u64::from(self.rows - 1) * u64::from(row)
            + u64::from(self.scalar.bytes())
    }
    fn check(&self, p: &dyn Program) -> Checked {
        self.matrix().check(p)?;
        ensure(self.scalar != Scalar::Bool, "a buffer holds no bools")?;
        let line = if self.row_major { self.columns } else { self.rows };
        ensure(self.stride >= u32::from(line) * self.scalar.bytes(), "the components overlap")?;
        ensure(self.stride.is_multiple_of(self.scalar.bytes().min(4)), MISALIGNED)
    }
    fn has_values(&self) -> bool {
        false
    }
}

/// A vector that is only ever accessed by component, for an IR whose values are all scalars. In such an
/// IR it is also what a column of a [`StoredMatrix`] is.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId, any(Scalar))]
pub struct StoredVector {
    /// The type of each component.
    pub scalar: Scalar,
    /// Two to four.
    pub lanes: u8,
}

impl TypeForm for StoredVector {
    fn bytes(&self, p: &dyn Program) -> u64 {
        self.scalar.times(self.lanes).bytes(p)
    }

    fn check(&self, _: &dyn Program) -> Checked {
        ensure((2..=4).contains(&self.lanes), "a vector has two to four lanes")
    }

    fn has_values(&self) -> bool {
        false
    }
}

/// An array of buffers, images or samplers, each with its own descriptor.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Descriptors {
    /// A buffer, an image or a sampler.
    pub element: TypeId,
    /// How many there are.
    pub length: Length,
}

impl Descriptors {
    /// How many descriptors the interpreter binds.
    pub(crate) fn bound(&self) -> u32 {
        self.length.count().unwrap_or(8)
    }
}

impl TypeForm for Descriptors {
    /// In the interpreter each element is one word: the number of its region.
    fn bytes(&self, _: &dyn Program) -> u64 {
        4 * u64::from(self.bound())
    }
    fn check(&self, p: &dyn Program) -> Checked {
        ensure(self.length.count() != Some(0), "an array has at least one element")?;
        ensure(
            p.is_opaque(self.element) || is_laid_out(self.element, p),
            "the elements must be resources",
        )
    }
    fn has_values(&self) -> bool {
        false
    }
}

/// An array of arrays of buffers, images or samplers, which Vulkan does not have.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct NestedDescriptors {
    /// The type of each row.
    pub element: TypeId,
    /// How many rows there are.
    pub length: Length,
}

impl TypeForm for NestedDescriptors {
    fn bytes(&self, p: &dyn Program) -> u64 {
        p.bytes(self.element) * u64::from(self.length.count().unwrap_or(0))
    }
    fn check(&self, p: &dyn Program) -> Checked {
        let inner = p.type_as::<Descriptors>(self.element).map(|inner| &inner.length);
        let inner = inner.or(p.type_as::<Self>(self.element).map(|inner| &inner.length));
        let is_fixed = |length: &Length| matches!(length, Length::Fixed(1..));
        ensure(
            inner.is_some_and(is_fixed) && is_fixed(&self.length),
            "expected arrays of resources, of fixed lengths",
        )
    }
    fn has_values(&self) -> bool {
        false
    }
}
