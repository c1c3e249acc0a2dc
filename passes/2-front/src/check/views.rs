//! What HLSL can write to and the IR has no place for: a swizzle of a texel, a cast that is an
//! `out` argument, and a bit-field. Each is read and written through the term that it is a view of.

use crate::internal::*;

#[derive(Clone)]
pub enum View {
    Lanes(List<u8>),
    Cast,
    Bits(BitField),
}

/// Some bits of a field.
#[derive(Clone, Copy)]
pub struct BitField {
    pub name: Symbol,
    pub first: u32,
    pub width: u32,
}

impl Field {
    /// The bit-fields that it holds, if it is the room for some.
    pub fn bit_fields(&self) -> impl Iterator<Item = BitField> {
        self.qualifiers.0.iter().filter_map(|entry| match entry.tag {
            Tag::BitField(name) => {
                Some(BitField { name, first: entry.value >> 8, width: entry.value & 0xff })
            }
            _ => None,
        })
    }
}

impl BitField {
    fn extract(self, b: &mut Writer, whole: Value) -> Value {
        let bits = b.numeric_of(whole).map_or(32, |of| of.scalar.bits());
        let high = b.math_with(Op::Shl, whole, bits - self.first - self.width);
        b.math_with(Op::Shr, high, bits - self.width)
    }

    pub fn insert(self, b: &mut Writer, whole: Value, part: Value) -> Value {
        let (scalar, mask) = (
            b.numeric_of(whole).map_or(U32, |of| of.scalar),
            u64::MAX >> (64 - self.width) << self.first,
        );
        let [mask, rest] = [mask, !mask].map(|bits| b.constant(Literal::from_cell(scalar, bits)));
        let moved = b.math_with(Op::Shl, part, self.first);
        let parts = [b.math(Op::And, &[moved, mask]), b.math(Op::And, &[whole, rest])];
        b.math(Op::Or, &parts)
    }
}

impl Checker<'_> {
    fn view(&mut self, of: Term, view: View) -> Held {
        self.views.push((of, view));
        Held::View(self.views.len() - 1)
    }

    /// A swizzle of a writable texel.
    pub fn texel_lanes(&mut self, texel: Term, lanes: &[u8]) -> Held {
        self.view(texel, View::Lanes(lanes.into()))
    }

    /// A bit-field of the field `whole`.
    pub fn bits_of(&mut self, whole: Term, bits: BitField) -> Term {
        Term { held: self.view(whole, View::Bits(bits)), ..whole }
    }

    /// The value that a term holds once `value` is written to it.
    pub fn as_written(&mut self, target: Term, value: Value) -> Value {
        match target.held {
            Held::View(entry) if let View::Bits(bits) = self.views[entry].1 => {
                BitField { first: 0, ..bits }.extract(&mut self.b, value)
            }
            _ => value,
        }
    }

    /// An argument, if it is a cast. That of a variable can be written, if it keeps the shape.
    pub fn cast_argument(&mut self, argument: ExprId) -> Option<Checked<Term>> {
        let ast::Expr { kind: ExprKind::Cast(ty, operand), span } = self.unit[argument] else {
            return None;
        };
        let (ty, operand) = (self.type_operand(ty), self.expression(operand));
        Some(ty.and_then(|ty| match (operand?, ty) {
            (of @ Term { ty: Type::Number(from), held: Held::Place(..), .. }, Type::Number(to))
                if from.shape == to.shape =>
            {
                Ok(Term { ty, held: self.view(of, View::Cast), span })
            }
            (operand, _) => self.cast(operand, ty, span),
        }))
    }

    pub fn read_view(&mut self, entry: usize, ty: Type) -> Checked<Value> {
        let (of, view) = self.views[entry].clone();
        let whole = self.read(of)?;
        Ok(match view {
            View::Lanes(lanes) => self.b.swizzle(whole, &lanes),
            View::Cast => self.reshape(whole, of.ty, ty),
            View::Bits(bits) => bits.extract(&mut self.b, whole),
        })
    }

    pub fn writable_view(&mut self, entry: usize) -> Checked {
        let (of, view) = self.views[entry].clone();
        if let View::Lanes(lanes) = view {
            require!(
                self,
                (1..lanes.len()).all(|at| !lanes[..at].contains(&lanes[at])),
                of.span,
                "cannot write to a swizzle that repeats a component"
            );
            self.for_fxc(
                lanes.len() as u64 == self.types.facts(of.ty).components,
                of.span,
                "a write to a texel must write all its components",
            )?;
        }
        self.writable(of)
    }

    /// A texel is written whole, so the lanes that a swizzle leaves out are read first.
    pub fn write_view(&mut self, entry: usize, new: Term) -> Checked {
        let (of, view) = self.views[entry].clone();
        if let View::Bits(bits) = view {
            let (whole, part) = (self.read(of)?, self.read(new)?);
            let whole = Term::value(of.ty, bits.insert(&mut self.b, whole, part), of.span);
            return self.assign(of, whole).map(drop);
        }
        let View::Lanes(lanes) = view else { return self.assign(of, new).map(drop) };
        let (count, value) = (self.types.facts(of.ty).components as u8, self.read(new)?);
        let old = if lanes.len() < count.into() { self.read(of)? } else { value };
        let lane = |lane| match lanes.iter().position(|&written| written == lane) {
            Some(at) => self.b.extract(value, at as u32),
            None => self.b.extract(old, lane.into()),
        };
        let whole: Values = (0..count).map(lane).collect();
        let whole = Term::value(of.ty, self.b.vector(&whole), of.span);
        self.assign(of, whole).map(drop)
    }
}
