//! The forms and IRs of targets whose instructions work on registers of four components.
//!
//! An instruction is still a form with values for operands. What a machine writes inside an
//! instruction has forms of its own: an operand is an [`Immediate`] or a [`Read`], and a result goes
//! to a [`Write`]. Once SSA is left, those stand right before and after their instruction, so the
//! interpreter sees each register change just as the machine would.

mod alu;
mod classes;
mod conditions;
mod device_query;
mod doubles;
mod floats;
mod hull;
pub mod irs;
mod measures;
mod operands;
mod patterns;
mod profile;
mod rows;
mod snapped;
mod words;

pub use alu::{Alu, Alu5, AluOp, AluOp5, Modified, Slots, machine_word};
pub use classes::{register_classes, space_of};
pub use conditions::{Exhausted, Flag, Kill, Relation, Test};
pub use device_query::{DeviceQuery, Question};
pub use doubles::{DoubleAlu, DoubleOp};
pub use floats::{FloatAlu, FloatOp, PixelAlu, PixelOp, Row, Shape, VertexAlu, VertexOp};
pub use hull::{is_control_point, is_invocation_id, is_own_point, patch_phase};
pub use measures::FloatMeasure;
pub use operands::{
    AddressRegister, Immediate, Index, Indexed, Join, Masked, Pick, Read, Table, Temp, Virtual,
    WordTest, Write, is_read_only,
};
pub use patterns::{
    ComputedResource, DivergentGradient, FlagAmongFloats, GivenLevel, IndexedDistances,
    MisplacedOperand, OutputRead, PortConflict, ScatteredShared, SelectableIndex,
    UnassignedResource, UnflattenedBranch, UnmarkedGradientLoop, VectorShift, gradient_loops,
    gradients, indices, is_vector_shift, only_discards,
    operands::{Lane, ReadPort, constant, lanes_of, port, varying_component},
    placement, static_flow,
};
pub use profile::{Limits, Profile};
pub use rows::ReadRow;
pub use snapped::Snapped;
pub use words::{AtomicWord, BufferSize, LoadWords, StoreWords, WordAddress};

/// What the definitions in this crate share.
mod internal {
    pub use nanopass::interpret::*;
    pub use nanopass::*;
    pub use nanoshade_ir::run::storage;
    pub use nanoshade_ir::{Cells, Domain, Numeric, Op, Query, Scalar};
    pub use std::result::Result;

    pub fn numeric(p: &dyn Program, ty: TypeId) -> Result<Numeric, String> {
        p.numeric(ty).filter(|ty| ty.scalar.bits() == 32).ok_or("expected 32-bit numbers".into())
    }

    /// Checks that `lanes` are one to four of those of a type.
    pub fn within(p: &dyn Program, ty: TypeId, lanes: &[u8]) -> Result<u8, String> {
        let all = numeric(p, ty)?.lanes;
        ensure((1..=4).contains(&lanes.len()), "expected one to four lanes")?;
        ensure(lanes.iter().all(|&lane| lane < all), "there is no such lane")?;
        Ok(lanes.len() as u8)
    }
}
