//! One view of Direct3D 9's three forms of arithmetic, for the passes that rewrite them.

use crate::internal::*;
use crate::name_operands::pick;
use crate::select_float_instructions::Target;
use nanopass::{Editor, Id};
use rustc_hash::FxHashMap;

/// An instruction of either stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash, derive_more::From)]
pub enum AnyOp {
    Float(FloatOp),
    Vertex(VertexOp),
    Pixel(PixelOp),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: AnyOp,
    pub ty: Numeric,
    pub operands: List<Modified>,
    pub saturate: bool,
}

impl Instruction {
    pub fn new(op: impl Into<AnyOp>, ty: Numeric, operands: &[Modified]) -> Self {
        Self { op: op.into(), ty, operands: operands.into(), saturate: false }
    }

    pub fn at(p: &dyn Program, inst: Inst) -> Option<Self> {
        let op = p.op(inst);
        let (op, ty, operands, saturate) = match (op.to(), op.to(), op.to()) {
            (Some(FloatAlu { op, ty, operands, saturate }), ..) => {
                ((*op).into(), ty, operands, saturate)
            }
            (_, Some(VertexAlu { op, ty, operands, saturate }), _) => {
                ((*op).into(), ty, operands, saturate)
            }
            (.., Some(PixelAlu { op, ty, operands, saturate })) => {
                ((*op).into(), ty, operands, saturate)
            }
            _ => return None,
        };
        Some(Self { op, ty: p.numeric(*ty)?, operands: operands.clone(), saturate: *saturate })
    }

    /// The instruction that makes a value.
    pub fn of(p: &dyn Program, value: Value) -> Option<Self> {
        Self::at(p, p.definition(value.def())?)
    }

    /// Whether it is `op`, and its result is not clamped.
    pub fn is(&self, op: impl Into<AnyOp>) -> bool {
        self.op == op.into() && !self.saturate
    }

    /// Whether each lane of its result comes from that lane of any registers.
    pub fn is_lanewise(&self) -> bool {
        let shape = match self.op {
            AnyOp::Vertex(VertexOp::Offset) | AnyOp::Pixel(PixelOp::Face) => return false,
            AnyOp::Float(op) => op.row().shape,
            AnyOp::Vertex(op) => op.row().shape,
            AnyOp::Pixel(op) => op.row().shape,
        };
        matches!(shape, Shape::Lanes(..))
    }

    pub fn emit<To: Target>(self, b: &mut Builder<To>) -> Value {
        let (Self { op, operands, saturate, .. }, ty) = (self.clone(), b.expect_emit(self.ty));
        match op {
            AnyOp::Float(op) => b.emit(FloatAlu { op, ty, operands, saturate }),
            AnyOp::Vertex(op) => b.emit(VertexAlu { op, ty, operands, saturate }),
            AnyOp::Pixel(op) => b.emit(PixelAlu { op, ty, operands, saturate }),
        }
    }
}

/// The value that some lanes are picked from.
pub fn base(p: &dyn Program, value: Value) -> Value {
    p.made_by::<Pick>(value).map_or(value, |pick| pick.value)
}

/// For each value, what uses it or any of its lanes. A block that yields it counts as `None`.
pub fn users(p: &dyn Program) -> FxHashMap<Value, List<Option<Inst>>> {
    let mut users = FxHashMap::<_, List<_>>::default();
    p.walk(p.function(p.entry()).body, &mut |inst| {
        let mut note = |value, user| users.entry(base(p, value)).or_default().push(user);
        p.op(inst).visit(&mut |id| match id {
            Id::Value(value) if p.op(inst).to::<Pick>().is_none() => note(value, Some(inst)),
            _ => {}
        });
        let yielded = p.blocks_of(inst).into_iter().flat_map(|block| &p.block(block).results);
        yielded.for_each(|&value| note(value, None));
    });
    users
}

/// Picks again if `inst` picks from what has become a pick or a constant, and says whether it does.
pub fn repick(inst: Inst, e: &mut Editor<Sm3Ssa>) -> bool {
    let is_stale = |of: &&Pick| {
        e.made_by::<Pick>(of.value).is_some() || e.made_by::<Immediate>(of.value).is_some()
    };
    let Some(Pick { value, lanes, scalar }) = e.op(inst).to().filter(is_stale).cloned() else {
        return false;
    };
    let picked = pick(e, value, &lanes, Some(scalar));
    e.replace(inst, &[picked]);
    true
}
