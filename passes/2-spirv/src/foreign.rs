//! Vendors' instructions that the IR lacks. Those listed here take only values and give one, so each can be passed on
//! as an [`Intrinsic`].

use crate::internal::*;
use std::ops::RangeInclusive;

/// Extended instruction sets, each named after its extension.
const SETS: [&str; 3] =
    ["SPV_AMD_gcn_shader", "SPV_AMD_shader_ballot", "SPV_AMD_shader_trinary_minmax"];

/// Valve's dot products of mixed floats, which are newer than rspirv's grammar.
const MIXED_DOTS: RangeInclusive<u32> = 6916..=6917;
const MIXED_DOT_CAPABILITIES: RangeInclusive<u32> = 6912..=6914;

/// Whether an opcode is read although rspirv does not know it. It has a type and a result.
pub fn is_known(opcode: u32) -> bool {
    MIXED_DOTS.contains(&opcode)
}

impl Reader<'_> {
    pub fn require(&mut self, needed: Requirement) {
        let requirements = &mut self.b.header().requirements;
        if !requirements.contains(&needed) {
            requirements.push(needed);
        }
    }

    /// Passes on an `OpCapability` that only a foreign instruction needs.
    pub fn capability(&mut self, number: u32) {
        if MIXED_DOT_CAPABILITIES.contains(&number) {
            self.require(Requirement::Extension("SPV_VALVE_mixed_float_dot_product".into()));
            self.require(Requirement::Capability(number));
        } else if number == spirv::Capability::RayTracingNV as u32 {
            self.require(Requirement::Extension("SPV_NV_ray_tracing".into()));
        }
    }

    /// An `OpExtInst` of a set other than GLSL's.
    pub fn in_foreign_set(&mut self, instruction: &Instruction, set: &str) -> Read<Option<Value>> {
        if !SETS.contains(&set) {
            return unsupported(format_args!("the instruction set `{set:.40}`"));
        }
        self.require(Requirement::Extension(set.into()));
        self.intrinsic(
            instruction.ty,
            Some(set.into()),
            instruction.operand(1)?,
            instruction.from(2),
        )
    }

    pub fn intrinsic(
        &mut self,
        ty: Id,
        set: Option<Name>,
        opcode: u32,
        ids: &[Id],
    ) -> Read<Option<Value>> {
        let arguments = self.values(ids)?.into_iter().map(Argument::Value).collect();
        let result = Some(self.ty(ty)?);
        Ok(self.b.emit(Intrinsic { opcode, arguments, set, result }).first().copied())
    }
}
