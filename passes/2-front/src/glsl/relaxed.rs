//! Which operations may have less precision: those whose operands are all `mediump`, `lowp` or literals.

use crate::internal::*;
use nanopass::{Id, Inst, Key};

/// The precision of a value. An operation has the highest of those of its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    /// A literal or a `bool`.
    None,
    Relaxed,
    Full,
}

/// The values whose precision the source declares, and no instruction shows.
#[derive(Default)]
pub struct Precisions {
    relaxed: FxHashSet<Value>,
    /// The values of constants that have names and full precision.
    full: FxHashSet<Value>,
    /// Where the components of each such constant are, in the order of their declarations.
    named: Vec<std::ops::Range<usize>>,
    /// Whether any declaration so far is `mediump` or `lowp`. Until then no operation can be.
    pub is_in_use: bool,
}

impl Precisions {
    pub fn note_relaxed(&mut self, value: Value) {
        self.relaxed.insert(value);
    }

    /// Notes a named constant of full precision.
    pub fn note_precise(&mut self, start: usize, components: u64) {
        if self.named.last().is_none_or(|last| last.end <= start) {
            self.named.push(start..start + components as usize);
        }
    }

    /// Notes the value of the constant whose components begin at `start`.
    pub fn note_constant(&mut self, start: usize, value: Value) {
        let is_named = || {
            self.named
                .get(self.named.partition_point(|range| range.end <= start))
                .is_some_and(|range| range.contains(&start))
        };
        if self.is_in_use && is_named() {
            self.full.insert(value);
        }
    }

    /// Notes an operation, which may have been computed at once.
    pub fn note_folded(&mut self, operands: &[Value], result: Value) {
        if self.is_in_use && operands.iter().any(|operand| self.full.contains(operand)) {
            self.full.insert(result);
        }
    }
}

/// The operands that decide an operation's precision, unless it has the full one whatever they are.
fn deciding(p: &dyn Program, inst: Inst) -> Option<Values> {
    let op = p.op(inst);
    if let Some(Math { op, operands }) = op.to() {
        let has_bits = op.name().contains("ack")
            || matches!(
                op,
                Op::MulHigh | Op::BitReverse | Op::Significand | Op::Exponent | Op::Ldexp
            );
        let count =
            if matches!(op, Op::Shl | Op::Shr | Op::BitfieldExtract) { 1 } else { operands.len() };
        return (!has_bits).then(|| operands[..count].into());
    }
    let first = op
        .to::<Sample>()
        .map(|of| of.texture)
        .or_else(|| Some(op.to::<Gather>()?.texture))
        .or_else(|| Some(op.to::<Fetch>()?.image))
        .or_else(|| Some(op.to::<Combine>()?.image))
        .or_else(|| Some(op.to::<Subscript>()?.value));
    if let Some(first) = first {
        return Some(Values::from_slice(&[first]));
    }
    macro_rules! is_one_of {
        ($($form:ty),*) => { $(op.to::<$form>().is_some())||* };
    }
    let follows_operands = is_one_of!(
        Constant,
        Select,
        Conditional,
        Convert,
        Coerce,
        Construct,
        Compose,
        Diagonal,
        Extract,
        Swizzle,
        Product,
        OuterProduct,
        Transpose,
        PerColumn,
        Derivative,
        ImageOf,
        NonUniform
    );
    let mut operands = Values::new();
    op.visit(&mut |id| match id {
        Id::Value(value) => operands.push(value),
        Id::Block(block) => operands.extend(p.block(block).results.iter().copied()),
        _ => {}
    });
    follows_operands.then_some(operands)
}

impl Checker<'_> {
    /// Marks each instruction that may have less precision. An operand is always made before its user.
    pub fn spread_precisions(&mut self) {
        let Precisions { relaxed, full, .. } = std::mem::take(&mut self.glsl.precisions);
        if relaxed.is_empty() || self.b.error().is_some() {
            return;
        }
        let mut known = vec![Precision::Full; self.b.def_count()];
        relaxed.iter().for_each(|value| known[value.index()] = Precision::Relaxed);
        for inst in (0..self.b.inst_count()).map(Inst::from_index) {
            let p = self.b.program();
            let Some(value) =
                p.result(inst, 0).filter(|&def| !p.is_place(def)).map(|def| def.value())
            else {
                continue;
            };
            let scalar = p.column(p.type_of(value)).map(|column| column.scalar);
            let highest = |operands: Values| {
                operands
                    .iter()
                    .map(|operand| known[operand.index()])
                    .max()
                    .unwrap_or(Precision::None)
            };
            known[value.index()] = match scalar {
                Some(Bool) => Precision::None,
                Some(scalar) if scalar.bits() != 32 => Precision::Full,
                _ if relaxed.contains(&value) => Precision::Relaxed,
                _ if full.contains(&value) => Precision::Full,
                _ => deciding(p, inst).map_or(Precision::Full, highest),
            };
            if scalar.is_some() && known[value.index()] == Precision::Relaxed {
                self.b.relax(inst);
            }
        }
    }
}
