//! Where values lie in buffers. All sizes are in words.

use crate::tree::*;
use crate::types::*;

/// The size of the largest buffer. One with a runtime array is always this large.
pub const BUFFER_WORDS: u32 = 1024;

/// The std140 or std430 rules, with an order for matrices.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    types: &'a Types,
    std140: bool,
    row_major: bool,
}

/// Where DXC, which packs vectors more tightly than GLSL, puts one that follows `end` words.
pub fn relaxed_offset(end: u32, lanes: u32) -> u32 {
    if end % 4 + lanes > 4 { end.next_multiple_of(4) } else { end }
}

/// Whether GLSL and HLSL give a struct's fields the same offsets, in both kinds of buffer.
pub fn languages_agree(types: &Types, fields: &[Ty]) -> bool {
    [false, true].into_iter().all(|std140| {
        let layout = Layout { types, std140, row_major: types.row_major };
        let mut end = 0;
        fields.iter().all(|&field| {
            let relaxed = relaxed_offset(end, field.lanes());
            layout.place(field, &mut end) == relaxed || !matches!(field, Ty::Vector(..))
        })
    })
}

impl<'a> Layout<'a> {
    pub fn of(types: &'a Types, member: &Variable) -> Self {
        let own_order = types.innermost(member.ty).is_matrix();
        let row_major = if own_order { member.row_major } else { types.row_major };
        Self { types, std140: member.home == Home::Uniform, row_major }
    }

    pub fn is_row_major(self) -> bool {
        self.row_major
    }

    /// The alignment and stride of an array's elements.
    fn element(self, ty: Ty) -> (u32, u32) {
        let (alignment, size) = self.measure(ty);
        let alignment = if self.std140 { 4 } else { alignment };
        (alignment, size.next_multiple_of(alignment))
    }

    /// A type's alignment and size.
    fn measure(self, ty: Ty) -> (u32, u32) {
        let repeated = |element, count| {
            let (alignment, stride) = self.element(element);
            (alignment, stride * count)
        };
        match ty {
            Ty::Void => (1, 0),
            Ty::Vector(_, lanes) => (lanes.next_power_of_two(), lanes),
            Ty::Matrix(columns, rows) => {
                let (count, lanes) = if self.row_major { (rows, columns) } else { (columns, rows) };
                repeated(Ty::Vector(Scalar::Float, lanes), count)
            }
            Ty::Array(id) => repeated(self.types.arrays[id].0, self.types.arrays[id].1),
            Ty::Struct(_) => {
                let (mut alignment, mut end) = (if self.std140 { 4 } else { 1 }, 0u32);
                for (own, size) in self.types.parts(ty).map(|field| self.measure(field)) {
                    (alignment, end) = (alignment.max(own), end.next_multiple_of(own) + size);
                }
                (alignment, end.next_multiple_of(alignment))
            }
        }
    }

    /// The offset of a member that follows `end` words, which then include it.
    pub fn place(self, ty: Ty, end: &mut u32) -> u32 {
        let (alignment, size) = self.measure(ty);
        let offset = end.next_multiple_of(alignment);
        *end = offset + size;
        offset
    }

    fn write(self, value: &Expr, at: u32, words: &mut [u32]) {
        let parts = (0..).zip(&value.args);
        match (value.op, value.ty) {
            (Op::Literal(bits), _) => words[at as usize] = bits,
            (_, Ty::Struct(_)) => {
                let mut end = at;
                for field in &value.args {
                    self.write(field, self.place(field.ty, &mut end), words);
                }
            }
            (_, Ty::Matrix(columns, _)) if self.row_major => {
                let stride = self.element(Ty::Vector(Scalar::Float, columns)).1;
                for (column, lanes) in parts {
                    for (row, cell) in (0..).zip(&lanes.args) {
                        self.write(cell, at + row * stride + column, words);
                    }
                }
            }
            (_, Ty::Vector(..)) => parts.for_each(|(lane, x)| self.write(x, at + lane, words)),
            _ => parts.for_each(|(n, x)| self.write(x, at + n * self.element(x.ty).1, words)),
        }
    }
}

/// The words of a buffer with these members.
pub fn contents(types: &Types, members: &[(usize, &Variable)]) -> Vec<u32> {
    let (mut words, mut end) = (Vec::new(), 0);
    for (_, member) in members {
        let layout = Layout::of(types, member);
        let offset = layout.place(member.ty, &mut end);
        let whole = member.home == Home::RuntimeArray;
        words.resize(if whole { BUFFER_WORDS } else { end.next_multiple_of(4) } as usize, 0);
        member.initial.iter().for_each(|value| layout.write(value, offset, &mut words));
    }
    words
}
