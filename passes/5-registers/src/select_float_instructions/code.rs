//! Emitting one instruction, on operands that have their modifiers.

use super::{SelectFloatInstructions, Target};
use crate::float_instruction::{AnyOp, Instruction};
use crate::internal::*;
use crate::name_operands::{immediate, join, pick};
use rustc_hash::FxHashMap;

/// An operand's lanes and its modifiers.
type Spelling = (List<Lane>, Option<Numeric>, bool, bool);

/// The instructions that each block has so far. One operation may become several, which others share.
pub type Known = FxHashMap<(Block, AnyOp, Numeric, Vec<Spelling>), Value>;

/// A value as an operand, with the modifiers of any move that made it.
pub fn operand(p: &dyn Program, value: Value) -> Modified {
    match p.made_by(value) {
        Some(FloatAlu { op: FloatOp::Mov, operands, saturate: false, .. }) => operands[0],
        _ => value.into(),
    }
}

pub fn lanes<To: Target>(b: &mut Builder<To>, operand: Modified, lanes: &[u8]) -> Modified {
    Modified { value: pick(b, operand.value, lanes, None), ..operand }
}

/// A constant with the lanes of `like`.
pub fn number<To: Target>(b: &mut Builder<To>, number: f32, like: Modified) -> Modified {
    immediate(b, number, b.lanes(like.value)).into()
}

/// The lanes of an operand, if it is constant.
pub fn numbers(p: &dyn Program, operand: Modified) -> Option<List<f32>> {
    let number = |literal: &Literal| {
        let number = literal.number() as f32;
        let size = if operand.absolute { number.abs() } else { number };
        if operand.negate { -size } else { size }
    };
    Some(p.made_by::<Immediate>(operand.value)?.lanes.iter().map(number).collect())
}

/// Whether an operand is one constant in every lane.
pub fn is(p: &dyn Program, operand: Modified, wanted: f32) -> bool {
    numbers(p, operand).is_some_and(|lanes| lanes.iter().all(|&lane| lane == wanted))
}

impl SelectFloatInstructions {
    pub(super) fn emit<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        op: impl Into<AnyOp>,
        ty: Numeric,
        operands: &[Modified],
    ) -> Modified {
        let spell = |&Modified { value, absolute, negate }| {
            (lanes_of(b.program(), value), b.numeric_of(value), absolute, negate)
        };
        let (op, spelled) = (op.into(), operands.iter().map(spell).collect());
        let key = (b.current(), op, ty, spelled);
        let emit = || Instruction::new(op, ty, operands).emit(b);
        (*self.known.entry(key).or_insert_with(emit)).into()
    }

    /// An instruction that makes floats, lane by lane.
    pub(super) fn floats<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        op: impl Into<AnyOp>,
        operands: &[Modified],
    ) -> Modified {
        self.emit(b, op, Scalar::F32.times(b.lanes(operands[0].value)), operands)
    }

    /// What `one` makes of each lane alone.
    pub(super) fn each_lane<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        vector: Modified,
        one: impl Fn(&mut Self, &mut Builder<To>, Modified) -> Modified,
    ) -> Modified {
        let count = b.lanes(vector.value);
        let part = |lane| {
            let scalar = lanes(b, vector, &[lane]);
            one(self, b, scalar).value
        };
        let parts: Values = (0..count).map(part).collect();
        join(b, &parts).into()
    }

    /// A scalar instruction for each lane.
    pub(super) fn scalars<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        op: FloatOp,
        vector: Modified,
    ) -> Modified {
        self.each_lane(b, vector, |this, b, lane| this.floats(b, op, &[lane]))
    }

    pub(super) fn absolute<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        operand: Modified,
    ) -> Modified {
        let plain = Modified::from(operand.value);
        match self.profile.is_model_3() {
            true => Modified { absolute: true, ..plain },
            false => self.floats(b, FloatOp::Abs, &[plain]),
        }
    }

    /// An operand as a value of some scalar, through a move unless it is that already.
    pub(super) fn value<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        scalar: Scalar,
        operand: Modified,
    ) -> Value {
        let ty = scalar.times(b.lanes(operand.value));
        if operand == operand.value.into() && b.numeric_of(operand.value) == Some(ty) {
            return operand.value;
        }
        self.emit(b, FloatOp::Mov, ty, &[operand]).value
    }
}
